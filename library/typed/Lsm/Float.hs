{-# LANGUAGE NoImplicitPrelude #-}
-- Fractions: doubles, floats and ratios.
module Lsm.Float where

import Lsm.Base
import Lsm.List (takeWhile)
import Lsm.Number
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.Float as Untyped
import qualified Untyped.Lsm.Number as Untyped

infixr 8 **

class Fractional a => Floating a where
  pi :: a
  exp, log, sqrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, log1p, expm1 :: a -> a
  (**), logBase :: a -> a -> a
  x ** y = exp (log x * y)
  logBase base x = log x / log base
  sqrt x = x ** 0.5
  tan x = sin x / cos x
  tanh x = sinh x / cosh x
  log1p x = log (1 + x)
  expm1 x = exp x - 1

class (Real a, Fractional a) => RealFrac a where
  properFraction :: Integral b => a -> (b, a)
  truncate, round, ceiling, floor :: Integral b => a -> b
  truncate x = fst (properFraction x)
  round x = case properFraction x of
    (whole, part) | abs part < 0.5 || abs part == 0.5 && even whole -> whole
                  | otherwise -> if part < 0 then whole - 1 else whole + 1
  ceiling x = case properFraction x of (whole, part) -> if part > 0 then whole + 1 else whole
  floor x = case properFraction x of (whole, part) -> if part < 0 then whole - 1 else whole

class (RealFrac a, Floating a) => RealFloat a where
  floatRadix :: a -> Integer
  floatDigits, exponent :: a -> Int
  floatRange :: a -> (Int, Int)
  decodeFloat :: a -> (Integer, Int)
  encodeFloat :: Integer -> Int -> a
  significand :: a -> a
  scaleFloat :: Int -> a -> a
  isNaN, isInfinite, isDenormalized, isNegativeZero, isIEEE :: a -> Bool
  atan2 :: a -> a -> a
  exponent x = case decodeFloat x of (m, e) -> if m == 0 then 0 else e + floatDigits x
  significand x = encodeFloat (fst (decodeFloat x)) (negate (floatDigits x))
  scaleFloat n x =
    if x == 0 || isNaN x || isInfinite x then x else case decodeFloat x of (m, e) -> encodeFloat m (e + n)
  atan2 y x
    | x > 0 = atan (y / x)
    | x == 0 && y > 0 = pi / 2
    | x < 0 && y > 0 = pi + atan (y / x)
    | x <= 0 && y < 0 || isNegativeZero y && (x < 0 || isNegativeZero x) = negate (atan2 (negate y) x)
    | y == 0 && (x < 0 || isNegativeZero x) = pi
    | x == 0 && y == 0 = y
    | otherwise = x + y

-- A literal: `mantissa * 10 ^ power`.
decimal :: Integer -> Integer -> Rational
decimal mantissa power = if power >= 0 then (mantissa * 10 ^ power) :% 1 else mantissa % 10 ^ negate power

-- The nearest number with so many binary digits, none of them below a place, as a double.
roundedTo :: Int -> Int -> Rational -> Double
roundedTo digits lowest (n :% d)
  | n == 0 = 0
  | n < 0 = negate (roundedTo digits lowest (negate n :% d))
  | otherwise = at (max lowest (bitLength n - bitLength d - digits))
  where
    at place = case (n * 2 ^ max 0 (negate place)) `quotRem` unit of
        (q, r) | q >= 2 ^ digits -> at (place + 1)
               | otherwise -> encodeFloat (if 2 * r > unit || 2 * r == unit && odd q then q + 1 else q) place
      where unit = d * 2 ^ max 0 place

bitLength :: Integer -> Int
bitLength n = if n == 0 then 0 else go 1
  where
    go step | prim'ShiftRight n (2 * step) > (0 :: Integer) = go (2 * step)
            | otherwise = step + bitLength (prim'ShiftRight n step)

-- Each element is computed from the first, so that rounding errors do not add up.
fractionsFrom :: Fractional a => a -> a -> [a]
fractionsFrom first step = go 0
  where go k = let !x = first + k * step in x : go (k + 1)

fractionsFromTo :: (Fractional a, Ord a) => a -> a -> a -> [a]
fractionsFromTo first step limit =
  takeWhile (if step >= 0 then (<= limit + step / 2) else (>= limit + step / 2)) (fractionsFrom first step)

-- The `Enum` of any type of fractions.
newtype Counting a = Counting a

instance RealFrac a => Enum (Counting a) where
  succ (Counting x) = Counting (x + 1)
  pred (Counting x) = Counting (x - 1)
  toEnum n = Counting (fromIntegral n)
  fromEnum (Counting x) = truncate x
  enumFrom (Counting a) = retype (fractionsFrom a 1)
  enumFromThen (Counting a) (Counting b) = retype (fractionsFrom a (b - a))
  enumFromTo (Counting a) (Counting c) = retype (fractionsFromTo a 1 c)
  enumFromThenTo (Counting a) (Counting b) (Counting c) = retype (fractionsFromTo a (b - a) c)

deriving via (Counting Double) instance Enum Double
deriving via (Counting Float) instance Enum Float
deriving via (Counting (Ratio a)) instance Integral a => Enum (Ratio a)

instance Num Double where
  a + b = prim'Add a b
  a - b = prim'Sub a b
  a * b = prim'Mul a b
  negate a = prim'Negate a
  abs a = prim'Abs a
  signum = signOf
  fromInteger n = prim'ToDouble n

instance Real Double where
  toRational x = case decodeFloat x of (m, e) -> if e >= 0 then (m * 2 ^ e) :% 1 else m % 2 ^ negate e
  nearest'Double x = x

instance Fractional Double where
  a / b = prim'Divide a b
  fromRational exact@(n :% d) =
    if abs n < 9007199254740992 && d < 9007199254740992 then prim'Divide n d else roundedTo 53 (-1074) exact
  from'Decimal x _ = x

instance Floating Double where
  pi = 3.141592653589793
  exp x = prim'Exp x
  log x = prim'Log x
  sqrt x = prim'Sqrt x
  x ** y = prim'Pow x y
  sin x = prim'Sin x
  cos x = prim'Cos x
  tan x = prim'Tan x
  asin x = prim'Asin x
  acos x = prim'Acos x
  atan x = prim'Atan x
  sinh x = prim'Sinh x
  cosh x = prim'Cosh x
  tanh x = prim'Tanh x
  asinh x = prim'Asinh x
  acosh x = prim'Acosh x
  atanh x = prim'Atanh x
  log1p x = prim'Log1p x
  expm1 x = prim'Expm1 x

instance RealFrac Double where
  properFraction x = let whole = prim'Truncate x in (fromInteger whole, x - fromInteger whole)
  truncate x = fromInteger (prim'Truncate x)
  round x = fromInteger (prim'Round x)
  ceiling x = fromInteger (prim'Ceiling x)
  floor x = fromInteger (prim'Floor x)

instance RealFloat Double where
  floatRadix _ = 2
  floatDigits _ = 53
  floatRange = Untyped.floatRange
  decodeFloat = Untyped.decodeFloat
  encodeFloat = Untyped.encodeFloat
  isNaN x = x /= x
  isInfinite = Untyped.isInfinite
  isDenormalized = Untyped.isDenormalized
  isNegativeZero = Untyped.isNegativeZero
  isIEEE _ = True

wide :: Float -> Double
wide = retype

{-# INLINE single #-}
single :: Double -> Float
single x = prim'Single x

instance Num Float where
  a + b = single (wide a + wide b)
  a - b = single (wide a - wide b)
  a * b = single (wide a * wide b)
  negate a = prim'Negate a
  abs a = prim'Abs a
  signum = signOf
  fromInteger n = single (fromInteger n)

deriving via Double instance Real Float

instance Fractional Float where
  a / b = single (wide a / wide b)
  fromRational exact = single (roundedTo 24 (-149) exact)
  from'Decimal x _ = single x

instance Floating Float where
  pi = single pi
  exp x = single (exp (wide x))
  log x = single (log (wide x))
  sqrt x = single (sqrt (wide x))
  x ** y = single (wide x ** wide y)
  sin x = single (sin (wide x))
  cos x = single (cos (wide x))
  tan x = single (tan (wide x))
  asin x = single (asin (wide x))
  acos x = single (acos (wide x))
  atan x = single (atan (wide x))
  sinh x = single (sinh (wide x))
  cosh x = single (cosh (wide x))
  tanh x = single (tanh (wide x))
  asinh x = single (asinh (wide x))
  acosh x = single (acosh (wide x))
  atanh x = single (atanh (wide x))

deriving via Double instance RealFrac Float

instance RealFloat Float where
  floatRadix _ = 2
  floatDigits _ = 24
  floatRange _ = (-125, 128)
  decodeFloat x = case decodeFloat (wide x) of (m, e) -> if m == 0 then (0, 0) else (m `quot` 536870912, e + 29)
  encodeFloat m e = single (encodeFloat m e)
  isNaN x = x /= x
  isInfinite x = isInfinite (wide x)
  isDenormalized x = x /= 0 && abs x < 1.17549435e-38
  isNegativeZero x = isNegativeZero (wide x)
  isIEEE _ = True

instance Integral a => Ord (Ratio a) where
  compare (a :% b) (c :% d) = compare (a * d) (c * b)

instance Integral a => Num (Ratio a) where
  (a :% b) + (c :% d) = (a * d + c * b) % (b * d)
  (a :% b) - (c :% d) = (a * d - c * b) % (b * d)
  (a :% b) * (c :% d) = (a * c) % (b * d)
  negate (a :% b) = negate a :% b
  abs (a :% b) = abs a :% b
  signum (a :% _) = signum a :% 1
  fromInteger n = fromInteger n :% 1

instance Integral a => Real (Ratio a) where
  toRational (a :% b) = toInteger a :% toInteger b

instance Integral a => Fractional (Ratio a) where
  (a :% b) / (c :% d) = (a * d) % (b * c)
  recip (a :% b) = b % a
  fromRational (a :% b) = fromInteger a % fromInteger b

instance Integral a => RealFrac (Ratio a) where
  properFraction (a :% b) = case quotRem a b of (whole, part) -> (fromIntegral whole, part :% b)

instance Show a => Show (Ratio a) where
  showsPrec d (a :% b) = showParen (d > 7) (showsPrec 8 a . (" % " ++) . showsPrec 8 b)
