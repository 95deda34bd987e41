module Text.Read
  ( module Text.Read, module Text.ParserCombinators.ReadPrec, Read (..), ReadS, read, reads, readParen, lex, readEither
  , Lexeme (..)
  ) where

import Lsm.Lexeme
import Lsm.Read (Read (..), bracketed, readEither)
import Text.ParserCombinators.ReadPrec

readMaybe :: Read a => String -> Maybe a
readMaybe text = either (\_ -> Nothing) Just (readEither text)

lexP :: ReadPrec Lexeme
lexP = readS_to_Prec (\_ -> lexeme)

parens :: ReadPrec a -> ReadPrec a
parens p = p +++ readS_to_Prec (\_ -> readParen True (readPrec_to_S p minPrec))

readListDefault :: Read a => ReadS [a]
readListDefault = readPrec_to_S readListPrec minPrec

readListPrecDefault :: Read a => ReadPrec [a]
readListPrecDefault = readS_to_Prec (\_ -> bracketed reads)
