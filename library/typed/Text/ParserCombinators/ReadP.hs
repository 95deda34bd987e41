-- Parsers that follow all alternatives at once.
module Text.ParserCombinators.ReadP (module Text.ParserCombinators.ReadP, ReadP, ReadS, readP_to_S, readS_to_P) where

import Control.Monad (guard, mfilter, replicateM)
import Lsm.Choice (empty, (<|>))
import Lsm.List (isSpace)
import Lsm.Parser

infixr 5 +++, <++

get :: ReadP Char
get = ReadP'Of (\k text -> case text of { c : rest -> Tick (k c rest); [] -> Stop })

look :: ReadP String
look = ReadP'Of (\k text -> k text text)

pfail :: ReadP a
pfail = empty

(+++), (<++) :: ReadP a -> ReadP a -> ReadP a
p +++ q = p <|> q
-- The left parser runs once, alone: trying it first would take time exponential in the depth of nesting.
p <++ q = ReadP'Of $ \k text ->
  let alone = parse p (\x rest -> Yield (k x rest) Stop) text
      succeeds progress = case progress of { Stop -> False; Yield _ _ -> True; Tick more -> succeeds more }
      resume Stop = Stop
      resume (Yield next more) = together next (resume more)
      resume (Tick more) = Tick (resume more)
  in if succeeds alone then resume alone else parse q k text

gather :: ReadP a -> ReadP (String, a)
gather p = do { before <- look; x <- p; after <- look; return (take (length before - length after) before, x) }

eof, skipSpaces :: ReadP ()
eof = look >>= guard . null
skipSpaces = () <$ munch isSpace

satisfy :: (Char -> Bool) -> ReadP Char
satisfy wanted = mfilter wanted get

char :: Char -> ReadP Char
char c = satisfy (== c)

string :: String -> ReadP String
string text = text <$ mapM_ char text

munch, munch1 :: (Char -> Bool) -> ReadP String
munch wanted = ReadP'Of (\k text -> case span wanted text of (run, rest) -> foldr (\_ -> Tick) (k run rest) run)
munch1 wanted = mfilter (not . null) (munch wanted)

choice :: [ReadP a] -> ReadP a
choice = foldr (+++) pfail

count :: Int -> ReadP a -> ReadP [a]
count = replicateM

between :: ReadP open -> ReadP close -> ReadP a -> ReadP a
between open close p = open *> p <* close

option :: a -> ReadP a -> ReadP a
option x p = p +++ return x

optional, skipMany, skipMany1 :: ReadP a -> ReadP ()
optional p = option () (() <$ p)
skipMany p = return () +++ skipMany1 p
skipMany1 p = p >> skipMany p

-- With an accumulator, a parse that is offered and refused costs nothing for the items before it.
many, many1 :: ReadP a -> ReadP [a]
many p = let go done = return (reverse done) +++ (p >>= \x -> go (x : done)) in go []
many1 p = (:) <$> p <*> many p

sepBy, sepBy1, endBy, endBy1, manyTill :: ReadP a -> ReadP mark -> ReadP [a]
sepBy p mark = option [] (sepBy1 p mark)
sepBy1 p mark = (:) <$> p <*> many (mark *> p)
endBy p mark = many (p <* mark)
endBy1 p mark = many1 (p <* mark)
manyTill p end = let go done = (reverse done <$ end) <++ (p >>= \x -> go (x : done)) in go []

chainl, chainr :: ReadP a -> ReadP (a -> a -> a) -> a -> ReadP a
chainl p operator x = option x (chainl1 p operator)
chainr p operator x = option x (chainr1 p operator)

chainl1, chainr1 :: ReadP a -> ReadP (a -> a -> a) -> ReadP a
chainl1 p operator = let from x = option x (operator <*> pure x <*> p >>= from) in p >>= from
chainr1 p operator = p >>= \x -> option x (operator <*> pure x <*> chainr1 p operator)
