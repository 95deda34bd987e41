module Text.Read (Read (..), ReadS, read, reads, readParen, lex, readMaybe, readEither) where

import Lsm.Read (readEither)

readMaybe :: Read a => String -> Maybe a
readMaybe text = either (\_ -> Nothing) Just (readEither text)
