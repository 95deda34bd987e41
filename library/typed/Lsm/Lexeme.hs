module Lsm.Lexeme where

import Lsm.Read (digitValue)
import qualified Untyped.Lsm.Read as Untyped

data Lexeme = Char Char | String String | Punc String | Ident String | Symbol String | Number Number | EOF
  deriving (Eq, Show)

newtype Number = Number'Spelt String deriving newtype (Eq, Show)

isWordPart :: Char -> Bool

lexeme :: ReadS Lexeme
lexeme text = [(classify token, rest) | (token, rest) <- lex text]
  where
    classify "" = EOF
    classify token@(c : _)
      | c == '\'' = Char (read token)
      | c == '"' = String (read token)
      | digitValue c < 10 = Number (Number'Spelt token)
      | isWordPart c = Ident token
      | c `elem` ",;()[]{}`" || token `elem` words ".. :: = \\ | <- -> @ ~ =>" = Punc token
      | otherwise = Symbol token
