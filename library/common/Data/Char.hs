module Data.Char (module Data.Char, Char, String, isSpace, showLitChar) where

import Lsm.Base (showLitChar)
import Lsm.List (isSpace)
import Lsm.Read (character, digitValue, spelling)

data GeneralCategory
  = UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
  | NonSpacingMark | SpacingCombiningMark | EnclosingMark
  | DecimalNumber | LetterNumber | OtherNumber
  | ConnectorPunctuation | DashPunctuation | OpenPunctuation | ClosePunctuation
  | InitialQuote | FinalQuote | OtherPunctuation
  | MathSymbol | CurrencySymbol | ModifierSymbol | OtherSymbol
  | Space | LineSeparator | ParagraphSeparator
  | Control | Format | Surrogate | PrivateUse | NotAssigned
  deriving (Eq, Ord, Enum, Bounded, Show)

{-# INLINE ord #-}
ord :: Char -> Int
ord c = prim'Ord c
{-# INLINE chr #-}
chr :: Int -> Char
chr n = prim'Chr n
{-# INLINE toUpper #-}
toUpper :: Char -> Char
toUpper c = prim'ToUpper c
{-# INLINE toLower #-}
toLower :: Char -> Char
toLower c = prim'ToLower c

-- Four digraphs have a title case of their own, and Georgian has none.
toTitle :: Char -> Char
toTitle c
  | c >= '\x1C4' && c <= '\x1CC' = chr (0x1C5 + (ord c - 0x1C4) `quot` 3 * 3)
  | c >= '\x1F1' && c <= '\x1F3' = '\x1F2'
  | c >= '\x10D0' && c <= '\x10FF' = c
  | otherwise = toUpper c

readLitChar :: String -> [(Char, String)]
readLitChar text = [(c, pastEmptyEscapes rest) | (c, rest) <- character text]
  where pastEmptyEscapes s = case s of { '\\' : '&' : t -> pastEmptyEscapes t; _ -> s }

lexLitChar :: String -> [(String, String)]
lexLitChar text = [(item, rest) | (item, _) <- spelling text, (_, rest) <- readLitChar text]

generalCategory :: Char -> GeneralCategory
generalCategory c = prim'ConSiblings Space !! prim'Category c

-- The numbers are positions in `GeneralCategory`.
isUpper, isLower, isAlpha, isLetter, isMark, isNumber, isAlphaNum :: Char -> Bool
isUpper c = let n = prim'Category c in n == 0 || n == 2
isLower c = prim'Category c == 1
isAlpha c = prim'Category c <= 4
isLetter c = isAlpha c
isMark c = let n = prim'Category c in n >= 5 && n <= 7
isNumber c = let n = prim'Category c in n >= 8 && n <= 10
isAlphaNum c = isAlpha c || isNumber c

isPunctuation, isSymbol, isSeparator, isControl, isPrint :: Char -> Bool
isPunctuation c = let n = prim'Category c in n >= 11 && n <= 17
isSymbol c = let n = prim'Category c in n >= 18 && n <= 21
isSeparator c = let n = prim'Category c in n >= 22 && n <= 24
isControl c = prim'Category c == 25
isPrint c = prim'Category c <= 22

isDigit, isOctDigit, isHexDigit, isAscii, isLatin1, isAsciiUpper, isAsciiLower :: Char -> Bool
isDigit c = c >= '0' && c <= '9'
isOctDigit c = c >= '0' && c <= '7'
isHexDigit c = digitValue c < 16
isAscii c = c < '\128'
isLatin1 c = c < '\256'
isAsciiUpper c = c >= 'A' && c <= 'Z'
isAsciiLower c = c >= 'a' && c <= 'z'

digitToInt :: HasCallStack => Char -> Int
digitToInt c = let n = digitValue c in if n < 16 then n else error ("digitToInt: not a digit: " ++ show c)

intToDigit :: HasCallStack => Int -> Char
intToDigit n
  | n < 0 || n > 15 = error ("intToDigit: not a digit: " ++ show n)
  | otherwise = chr (if n < 10 then n + 48 else n + 87)
