{-# LANGUAGE NoImplicitPrelude #-}
-- The classes of numbers and enumerations, and the integers.
module Lsm.Number where

import Lsm.Base
import Lsm.List (map)
import qualified Untyped.Lsm.Base as Untyped

infixr 8 ^, ^^
infixl 7 *, /, %, :%, `div`, `mod`, `quot`, `rem`
infixl 6 +, -

-- In lowest terms, with a positive denominator.
data Ratio a = !a :% !a deriving Eq
type Rational = Ratio Integer

class Bounded a where
  minBound, maxBound :: a

class Enum a where
  succ, pred :: a -> a
  toEnum :: Int -> a
  fromEnum :: a -> Int
  enumFrom :: a -> [a]
  enumFromThen, enumFromTo :: a -> a -> [a]
  enumFromThenTo :: a -> a -> a -> [a]
  succ x = toEnum (fromEnum x + 1)
  pred x = toEnum (fromEnum x - 1)
  enumFrom a = fromPositions [fromEnum a ..]
  enumFromThen a b = fromPositions [fromEnum a, fromEnum b ..]
  enumFromTo a c = fromPositions [fromEnum a .. fromEnum c]
  enumFromThenTo a b c = fromPositions [fromEnum a, fromEnum b .. fromEnum c]

fromPositions :: Enum a => [Int] -> [a]
fromPositions positions = map toEnum positions

class Num a where
  (+), (-), (*) :: a -> a -> a
  negate, abs, signum :: a -> a
  fromInteger :: Integer -> a
  a - b = a + negate b
  negate a = 0 - a

class (Num a, Ord a) => Real a where
  toRational :: a -> Rational
  nearest'Double :: a -> Double
  nearest'Double x = fromRational (toRational x)

class (Real a, Enum a) => Integral a where
  quot, rem, div, mod :: a -> a -> a
  quotRem, divMod :: a -> a -> (a, a)
  toInteger :: a -> Integer
  gcd'Of :: a -> a -> a
  is'Even :: a -> Bool
  quot a b = fst (quotRem a b)
  rem a b = snd (quotRem a b)
  div a b = fst (divMod a b)
  mod a b = snd (divMod a b)
  divMod a b = case quotRem a b of (q, r) -> if signum r == negate (signum b) then (q - 1, r + b) else (q, r)
  gcd'Of a b = let go x y = if y == 0 then x else go y (x `rem` y) in go (abs a) (abs b)
  is'Even n = n `rem` 2 == 0

class Num a => Fractional a where
  (/) :: a -> a -> a
  recip :: a -> a
  fromRational :: Rational -> a
  -- A literal, as the nearest double and exactly.
  from'Decimal :: Double -> Rational -> a
  a / b = a * recip b
  recip a = 1 / a
  from'Decimal _ exact = fromRational exact

subtract :: Num a => a -> a -> a
subtract a b = b - a

even, odd :: Integral a => a -> Bool
even n = is'Even n
odd n = not (is'Even n)

fromIntegral :: (Integral a, Num b) => a -> b
fromIntegral n = fromInteger (toInteger n)

realToFrac :: (Real a, Fractional b) => a -> b
realToFrac x = from'Decimal (nearest'Double x) (toRational x)

asCount :: Integral n => n -> Int
asCount n = fromInteger (max (-1) (min (toInteger n) (toInteger (maxBound :: Int))))

gcd, lcm :: Integral a => a -> a -> a
gcd a b = gcd'Of a b
lcm a b = if a == 0 || b == 0 then 0 else abs (a `quot` gcd a b * b)

-- It multiplies in GHC's order, which shows in the rounding of doubles.
(^) :: (Num a, Integral b) => a -> b -> a
base ^ power
  | power > 0 = squaring base power
  | power == 0 = 1
  | otherwise = error "Negative exponent"
  where
    squaring x n
      | even n = squaring (x * x) (n `quot` 2)
      | n == 1 = x
      | otherwise = gathering (x * x) (n `quot` 2) x
    gathering x n done
      | even n = gathering (x * x) (n `quot` 2) done
      | n == 1 = x * done
      | otherwise = gathering (x * x) (n `quot` 2) (x * done)

(^^) :: (Fractional a, Integral b) => a -> b -> a
x ^^ n = if n >= 0 then x ^ n else recip (x ^ negate n)

(%) :: HasCallStack => Integral a => a -> a -> Ratio a
n % d
  | d == 0 = prim'Raise (Untyped.IO'Thrown callSite' Untyped.RatioZeroDenominator)
  | otherwise = let common = gcd n d * signum d in (n `quot` common) :% (d `quot` common)

signOf :: (Num a, Ord a) => a -> a
signOf x = if x > 0 then 1 else if x < 0 then -1 else x

-- The enumerations of a type with bounds.

boundedFrom :: (Enum a, Bounded a) => a -> [a]
boundedFrom a = enumFromTo a maxBound

boundedFromThen :: (Enum a, Bounded a, Ord a) => a -> a -> [a]
boundedFromThen a b = enumFromThenTo a b (if b >= a then maxBound else minBound)

pastEnd :: String -> a
pastEnd method = error ("Prelude.Enum." ++ method ++ ": bad argument")

overMinusOne :: (Bounded a, Eq a, Num a) => a -> a
overMinusOne a = if a == minBound then prim'Raise (Untyped.IO'Thrown (0 :: Site) Untyped.Overflow) else negate a

instance Num Integer where
  a + b = prim'Add a b
  a - b = prim'Sub a b
  a * b = prim'Mul a b
  negate a = prim'Negate a
  abs a = prim'Abs a
  signum = signOf
  fromInteger n = n

instance Real Integer where
  toRational n = n :% 1
  nearest'Double n = prim'ToDouble n

instance Enum Integer where
  succ n = n + 1
  pred n = n - 1
  toEnum = retype
  fromEnum = fromInteger
  enumFrom a = Untyped.integersFrom a 1
  enumFromThen a b = Untyped.integersFrom a (b - a)
  enumFromTo = Untyped.integersFromTo
  enumFromThenTo = Untyped.integersFromThenTo

instance Integral Integer where
  quot a b = prim'Quot a b
  rem a b = prim'Rem a b
  div a b = prim'Div a b
  mod a b = prim'Mod a b
  quotRem a b = let { !q = quot a b; !r = rem a b } in (q, r)
  divMod a b = let { !q = div a b; !r = mod a b } in (q, r)
  toInteger n = n
  gcd'Of a b = prim'Gcd a b
  is'Even n = n `mod` 2 == 0

instance Bounded Int where
  minBound = prim'Wrap 9223372036854775808
  maxBound = 9223372036854775807

instance Num Int where
  a + b = prim'WrapAdd a b
  a - b = prim'WrapSub a b
  a * b = prim'WrapMul a b
  negate a = prim'WrapSub 0 a
  abs a = prim'Wrap (prim'Abs a)
  signum = signOf
  fromInteger n = prim'Wrap n

deriving via Integer instance Real Int

instance Enum Int where
  succ n = if n == maxBound then pastEnd "Int.succ" else n + 1
  pred n = if n == minBound then pastEnd "Int.pred" else n - 1
  toEnum n = n
  fromEnum n = n
  enumFrom = boundedFrom
  enumFromThen = boundedFromThen
  enumFromTo = Untyped.integersFromTo
  enumFromThenTo = Untyped.integersFromThenTo

instance Integral Int where
  quot a b = if b == -1 then overMinusOne a else prim'Quot a b
  rem a b = prim'Rem a b
  div a b = if b == -1 then overMinusOne a else prim'Div a b
  mod a b = prim'Mod a b
  quotRem a b = let { !q = quot a b; !r = rem a b } in (q, r)
  divMod a b = let { !q = div a b; !r = mod a b } in (q, r)
  toInteger = retype
  is'Even n = n `mod` 2 == 0

instance Bounded Char where
  minBound = '\0'
  maxBound = '\1114111'

instance Enum Char where
  toEnum n = prim'Chr n
  fromEnum c = prim'Ord c
  enumFrom = boundedFrom
  enumFromThen = boundedFromThen

deriving instance Bounded Bool
deriving instance Enum Bool
deriving instance Bounded Ordering
deriving instance Enum Ordering

instance Enum () where
  toEnum n = if n == 0 then () else pastEnd "().toEnum"
  fromEnum () = 0
  enumFrom = boundedFrom
