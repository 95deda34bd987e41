{-# LANGUAGE NoImplicitPrelude #-}
-- The names that every module sees.
module Prelude
  ( Bool (..), Ordering (..), Maybe (..), Either (..), Char, String, Int, Integer, Word, Float, Double, Rational, IO
  , ShowS, ReadS, FilePath, IOError, HasCallStack
  , Eq (..), Ord (..), Enum (..), Bounded (..), Show (..), Read (readsPrec, readList)
  , Num (..), Real (..), Integral (..), Fractional (..)
  , Floating (pi, exp, log, sqrt, (**), logBase, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh)
  , RealFrac (..), RealFloat (..), Semigroup ((<>)), Monoid (..), Functor (..), Applicative (pure, (<*>), (*>), (<*))
  , Monad (..), MonadFail (..), Traversable (..)
  , Foldable (foldMap, foldr, foldl, foldr1, foldl1, null, length, elem, maximum, minimum, sum, product)
  , maybe, either, fst, snd, curry, uncurry, id, const, flip, (.), ($), ($!), seq, until, asTypeOf
  , error, errorWithoutStackTrace, undefined, otherwise, not, (&&), (||)
  , subtract, even, odd, gcd, lcm, (^), (^^), fromIntegral, realToFrac
  , (++), (!!), head, tail, last, init, map, filter, reverse, and, or, any, all, notElem, concat, concatMap, lookup
  , scanl, scanr, scanl1, scanr1, iterate, repeat, replicate, cycle, take, drop, splitAt, takeWhile, dropWhile, span
  , break
  , zip, zipWith, zip3, zipWith3, unzip, unzip3, lines, words, unlines, unwords
  , shows, showChar, showString, showParen, read, reads, readParen, lex, (=<<), (<$>), mapM_, sequence_
  , print, putChar, putStr, putStrLn, getChar, getLine, getContents, interact, readLn, readIO
  , readFile, writeFile, appendFile, ioError, userError
  ) where

import Lsm.Base
import Lsm.Builtin ()
import Lsm.Float
import Lsm.Foldable
import Lsm.Functor
import Lsm.IO
import Lsm.List hiding (all, any, concat, concatMap, foldl, foldl', foldl1, foldr, foldr1, length, null)
import Lsm.Monad
import Lsm.Monoid
import Lsm.Number
import Lsm.Read
import Lsm.Sized (Word)
import qualified Untyped.Prelude as Untyped

maybe :: b -> (a -> b) -> Maybe a -> b
either :: (a -> c) -> (b -> c) -> Either a b -> c
curry :: ((a, b) -> c) -> a -> b -> c
uncurry :: (a -> b -> c) -> (a, b) -> c
until :: (a -> Bool) -> (a -> a) -> a -> a
asTypeOf :: a -> a -> a
errorWithoutStackTrace :: String -> a
showChar :: Char -> ShowS
showString :: String -> ShowS

readIO :: HasCallStack => Read a => String -> IO a
readIO text = either (\_ -> ioError (userError "Prelude.readIO: no parse")) return (readEither text)

readLn :: HasCallStack => Read a => IO a
readLn = getLine >>= readIO
