{-# LANGUAGE NoImplicitPrelude #-}
-- Reading values, by the parsers of the Haskell report.
module Lsm.Read where

import Lsm.Base
import Lsm.Float
import Lsm.Functor
import Lsm.List
import Lsm.NonEmpty
import Lsm.Number
import Lsm.Sized
import qualified Untyped.Lsm.Base as Values
import qualified Untyped.Lsm.Read as Untyped

type ReadS a = String -> [(a, String)]

lex, spelling :: ReadS String
character :: ReadS Char
digitValue :: Char -> Int

newtype ReadPrec a = ReadPrec'Of (Int -> ReadS a)

class Read a where
  readsPrec :: Int -> ReadS a
  readList :: ReadS [a]
  readPrec :: ReadPrec a
  readListPrec :: ReadPrec [a]
  readsPrec = case readPrec of ReadPrec'Of reader -> reader
  readList = bracketed reads
  readPrec = ReadPrec'Of readsPrec
  readListPrec = ReadPrec'Of (\_ -> readList)

reads :: Read a => ReadS a
reads = readsPrec 0

readEither :: Read a => String -> Either String a
readEither text = case [x | (x, rest) <- reads text, all isSpace rest] of
  [x] -> Right x
  [] -> Left "Prelude.read: no parse"
  _ -> Left "Prelude.read: ambiguous parse"

read :: HasCallStack => Read a => String -> a
read text = case readEither text of { Right x -> x; Left message -> error message }

-- The text after a bracket or a comma.
past :: Char -> String -> [String]
past mark text = case dropWhile isSpace text of { c : rest | c == mark -> [rest]; _ -> [] }

readParen :: Bool -> ReadS a -> ReadS a
readParen needed inner text =
  (if needed then [] else inner text)
    ++ [(x, u) | s <- past '(' text, (x, t) <- readParen False inner s, u <- past ')' t]

bracketed :: ReadS a -> ReadS [a]
bracketed item = readParen False (\text -> [found | s <- past '[' text, found <- closing [] s ++ next [] s])
  where
    closing done text = [(reverse done, s) | s <- past ']' text]
    next done text = case item text of
      [(x, s)] -> after (x : done) s
      several -> [found | (x, s) <- several, found <- after (x : done) s]
    after done text = case past ',' text of { [s] -> next done s; _ -> closing done text }

-- For a newtype that is shown without its label.
readsWrapped :: Read a => String -> (a -> b) -> Int -> ReadS b
readsWrapped name wrap = readsOneOf [(10, pure wrap <* tokens name <*> field 11)]

-- What derived instances are made of.

newtype Reader a = Reader (ReadS a)

instance Functor Reader where
  fmap f reader = pure f <*> reader

instance Applicative Reader where
  pure x = Reader (\text -> [(x, text)])
  Reader first <*> Reader second = Reader (\text -> [(f x, t) | (f, s) <- first text, (x, t) <- second s])

field :: Read a => Int -> Reader a
field precedence = Reader (readsPrec precedence)

-- The tokens of one text, with any space between them.
tokens :: String -> Reader ()
tokens wanted = Reader (go wanted)
  where
    go "" text = [((), text)]
    go rest text = [found | (token, more) <- lex rest, (given, s) <- lex text, given == token, found <- go more s]

-- Each has the precedence above which it needs parentheses.
readsOneOf :: [(Int, Reader a)] -> Int -> ReadS a
readsOneOf readers d text = [found | (own, Reader reader) <- readers, found <- readParen (d > own) reader text]

-- `convert` is given the machine's integer or double. As in GHC, a sign needs no parentheses at any precedence.
readsNumber :: Num a => (Machine -> [a]) -> Int -> ReadS a
readsNumber convert _ text = case dropWhile isSpace text of
    '(' : _ -> readParen True (readsNumber convert 0) text
    '-' : rest -> [(negate x, s) | (x, s) <- unsigned (dropWhile isSpace rest)]
    start -> unsigned start
  where unsigned digits = [(x, s) | (n, s) <- Untyped.number digits, x <- convert n]

readsIntegral :: Num a => Int -> ReadS a
readsIntegral = readsNumber (\n -> [fromInteger (retype n) | Values.isInteger n])

instance Read Int where
  readsPrec = readsIntegral

instance Read Integer where
  readsPrec = readsIntegral

instance Width a => Read (Sized a) where
  readsPrec = readsIntegral

deriving via (Sized Word) instance Read Word

instance Read Double where
  readsPrec = readsNumber (\n -> [prim'ToDouble n])

instance Read Float where
  readsPrec = readsNumber (\n -> [prim'Single n])

instance (Integral a, Read a) => Read (Ratio a) where
  readsPrec = readsOneOf [(7, pure (%) <*> field 8 <* tokens "%" <*> field 8)]

instance Read Char where
  readsPrec _ = quoted '\''
  readList text = quoted '"' text ++ bracketed reads text

-- The untyped reader gives the right type for a literal that starts with this quote.
quoted :: Char -> ReadS a
quoted quote = readParen False (\text -> [found | _ <- past quote text, found <- Untyped.reads text])

instance Read a => Read [a] where
  readsPrec _ = readList

deriving instance Read Bool
deriving instance Read Ordering
deriving instance Read a => Read (Maybe a)
deriving instance (Read a, Read b) => Read (Either a b)
deriving instance Read a => Read (NonEmpty a)
