-- Numbers in other bases, and fractions with a chosen number of decimals.
module Numeric
  ( showInt, showHex, showOct, showBin, showIntAtBase, showSigned, readDec, readHex, readOct, readInt, readSigned
  , showFloat, showFFloat, showEFloat, showGFloat, showFFloatAlt, showGFloatAlt, floatToDigits, readFloat, lexDigits
  , fromRat, Floating (..)
  ) where

import Lsm.Float
import Lsm.Number ((%))
import qualified Untyped.Numeric as Untyped

lexDigits :: ReadS String

showInt, showHex, showOct, showBin :: HasCallStack => Integral a => a -> ShowS
showInt n = Untyped.showInt (toInteger n)
showHex n = Untyped.showHex (toInteger n)
showOct n = Untyped.showOct (toInteger n)
showBin n = Untyped.showBin (toInteger n)

showIntAtBase :: HasCallStack => Integral a => a -> (Int -> Char) -> a -> ShowS
showIntAtBase base digit n = Untyped.showIntAtBase (toInteger base) digit (toInteger n)

showSigned :: Real a => (a -> ShowS) -> Int -> a -> ShowS
showSigned magnitude d x = if x < 0 then showParen (d > 6) (('-' :) . magnitude (negate x)) else magnitude x

converted :: (a -> b) -> ReadS a -> ReadS b
converted f reader text = [(f x, rest) | (x, rest) <- reader text]

readDec, readHex, readOct :: (Eq a, Num a) => ReadS a
readDec = converted fromInteger Untyped.readDec
readHex = converted fromInteger Untyped.readHex
readOct = converted fromInteger Untyped.readOct

readInt :: Num a => a -> (Char -> Bool) -> (Char -> Int) -> ReadS a
readInt base isValid value text =
  [(foldl (\n c -> n * base + fromIntegral (value c)) 0 digits, rest) | (digits@(_ : _), rest) <- [span isValid text]]

readFloat :: RealFrac a => ReadS a
readFloat text = [(exactly lexeme, rest) | (lexeme@(_ : _), rest) <- number]
  where
    number = [found | not (null (lexDigits text)), found <- lex text]
    exactly lexeme = case span (`notElem` "eE") lexeme of
      (mantissa, power) ->
        fromRational (read (filter (/= '.') mantissa) % 1 * 10 ^^ (signed (drop 1 power) - places mantissa))
    places = length . drop 1 . dropWhile (/= '.')
    signed power = if null power then 0 else read (dropWhile (== '+') power)

readSigned :: Real a => ReadS a -> ReadS a
readSigned magnitude =
  readParen False (\text -> token text ++ [found | ("-", s) <- lex text, found <- converted negate token s])
  where token text = [(x, rest) | (word, rest) <- lex text, (x, "") <- magnitude word]

-- The double with the same decimal digits.
digitsOf :: RealFloat a => a -> Double
digitsOf x = if floatDigits x == 24 then prim'Shortest (realToFrac x :: Double) else realToFrac x

showFloat :: RealFloat a => a -> ShowS
showFloat x = shows (digitsOf x)

showFFloat, showEFloat, showGFloat, showFFloatAlt, showGFloatAlt :: RealFloat a => Maybe Int -> a -> ShowS
showFFloat decimals x = Untyped.showFFloat decimals (digitsOf x)
showEFloat decimals x = Untyped.showEFloat decimals (digitsOf x)
showGFloat decimals x = Untyped.showGFloat decimals (digitsOf x)
showFFloatAlt decimals x = Untyped.showFFloatAlt decimals (digitsOf x)
showGFloatAlt decimals x = Untyped.showGFloatAlt decimals (digitsOf x)

floatToDigits :: RealFloat a => Integer -> a -> ([Int], Int)
floatToDigits base x = Untyped.floatToDigits base (digitsOf x)

fromRat :: RealFloat a => Rational -> a
fromRat = fromRational
