-- Parsers that know the precedence of their context.
module Text.ParserCombinators.ReadPrec (module Text.ParserCombinators.ReadPrec, ReadPrec) where

import Lsm.Choice
import Lsm.Parser (ReadP, readP_to_S, readS_to_P)
import Lsm.Read (ReadPrec (..))

infixr 5 +++, <++

type Prec = Int

minPrec :: Prec
minPrec = 0

readPrec_to_S :: ReadPrec a -> Int -> ReadS a
readPrec_to_S (ReadPrec'Of reader) = reader

readS_to_Prec :: (Int -> ReadS a) -> ReadPrec a
readS_to_Prec = ReadPrec'Of

readPrec_to_P :: ReadPrec a -> Int -> ReadP a
readPrec_to_P p d = readS_to_P (readPrec_to_S p d)

readP_to_Prec :: (Int -> ReadP a) -> ReadPrec a
readP_to_Prec p = ReadPrec'Of (readP_to_S . p)

lift :: ReadP a -> ReadPrec a
lift p = readP_to_Prec (\_ -> p)

prec :: Prec -> ReadPrec a -> ReadPrec a
prec own p = ReadPrec'Of (\d text -> if d > own then [] else readPrec_to_S p own text)

step, reset :: ReadPrec a -> ReadPrec a
step p = ReadPrec'Of (\d -> readPrec_to_S p (d + 1))
reset p = ReadPrec'Of (\_ -> readPrec_to_S p minPrec)

get :: ReadPrec Char
get = ReadPrec'Of (\_ text -> [(c, rest) | c : rest <- [text]])

look :: ReadPrec String
look = ReadPrec'Of (\_ text -> [(text, text)])

pfail :: ReadPrec a
pfail = ReadPrec'Of (\_ _ -> [])

(+++), (<++) :: ReadPrec a -> ReadPrec a -> ReadPrec a
p +++ q = ReadPrec'Of (\d text -> readPrec_to_S p d text ++ readPrec_to_S q d text)
p <++ q = ReadPrec'Of (\d text -> case readPrec_to_S p d text of { [] -> readPrec_to_S q d text; found -> found })

choice :: [ReadPrec a] -> ReadPrec a
choice = foldr (+++) pfail

instance Functor ReadPrec where
  fmap f p = p >>= pure . f

instance Applicative ReadPrec where
  pure x = ReadPrec'Of (\_ text -> [(x, text)])
  p <*> q = p >>= \f -> fmap f q

instance Monad ReadPrec where
  p >>= k = ReadPrec'Of (\d text -> [found | (x, s) <- readPrec_to_S p d text, found <- readPrec_to_S (k x) d s])

instance MonadFail ReadPrec where
  fail _ = pfail

instance Alternative ReadPrec where
  empty = pfail
  (<|>) = (+++)

instance MonadPlus ReadPrec
