-- What `ReadP` is made of.
module Lsm.Parser where

import Lsm.Choice

-- The results of a parse, with a tick for each character. Alternatives are merged tick by tick, so the shortest
-- parse comes first, and none holds on to input that the others have passed.
data Progress r = Stop | Yield r (Progress r) | Tick (Progress r)

newtype ReadP a = ReadP'Of (forall r. (a -> String -> Progress r) -> String -> Progress r)

parse :: ReadP a -> (a -> String -> Progress r) -> String -> Progress r
parse (ReadP'Of p) = p

together :: Progress r -> Progress r -> Progress r
together Stop b = b
together (Yield x a) b = Yield x (together a b)
together a Stop = a
together a (Yield x b) = Yield x (together a b)
together (Tick a) (Tick b) = Tick (together a b)

readP_to_S :: ReadP a -> ReadS a
readP_to_S p text = go (parse p (\x rest -> Yield (x, rest) Stop) text)
  where go progress = case progress of { Stop -> []; Yield x more -> x : go more; Tick more -> go more }

-- It counts as one character, since measuring what it took would walk the whole input.
readS_to_P :: ReadS a -> ReadP a
readS_to_P reader = ReadP'Of (\k text -> Tick (foldr (together . uncurry k) Stop (reader text)))

instance Functor ReadP where
  fmap f p = ReadP'Of (\k -> parse p (k . f))

instance Applicative ReadP where
  pure x = ReadP'Of (\k -> k x)
  p <*> q = p >>= \f -> fmap f q
  p *> q = p >> q

instance Monad ReadP where
  p >>= f = ReadP'Of (\k -> parse p (\x -> parse (f x) k))

instance MonadFail ReadP where
  fail _ = empty

instance Alternative ReadP where
  empty = ReadP'Of (\_ _ -> Stop)
  p <|> q = ReadP'Of (\k text -> together (parse p k text) (parse q k text))

instance MonadPlus ReadP
