-- Numbers with a fixed number of decimals, and division of any real numbers.
module Data.Fixed where

import Data.List (dropWhileEnd)
import Lsm.Base (NFData)
import Lsm.Read (past)
import Numeric (readFloat)

div' :: (Real a, Integral b) => a -> a -> b
div' n d = floor (toRational n / toRational d)

mod' :: Real a => a -> a -> a
mod' n d = n - fromInteger (div' n d) * d

divMod' :: (Real a, Integral b) => a -> a -> (b, a)
divMod' n d = (div' n d, mod' n d)

newtype Fixed a = MkFixed Integer deriving newtype (Eq, Ord, Enum) deriving anyclass NFData

class HasResolution a where
  resolution :: p a -> Integer

data E0
data E1
data E2
data E3
data E6
data E9
data E12

instance HasResolution E0 where resolution _ = 1
instance HasResolution E1 where resolution _ = 10
instance HasResolution E2 where resolution _ = 100
instance HasResolution E3 where resolution _ = 1000
instance HasResolution E6 where resolution _ = 1000000
instance HasResolution E9 where resolution _ = 1000000000
instance HasResolution E12 where resolution _ = 1000000000000

type Uni = Fixed E0
type Deci = Fixed E1
type Centi = Fixed E2
type Milli = Fixed E3
type Micro = Fixed E6
type Nano = Fixed E9
type Pico = Fixed E12

-- What does not fit is rounded down.
instance HasResolution a => Num (Fixed a) where
  MkFixed a + MkFixed b = MkFixed (a + b)
  MkFixed a - MkFixed b = MkFixed (a - b)
  x@(MkFixed a) * MkFixed b = MkFixed (a * b `div` resolution x)
  abs (MkFixed a) = MkFixed (abs a)
  signum (MkFixed a) = fromInteger (signum a)
  fromInteger n = MkFixed (n * resolution (undefined :: Fixed a))

instance HasResolution a => Real (Fixed a) where
  toRational x@(MkFixed a) = fromInteger a / fromInteger (resolution x)

instance HasResolution a => Fractional (Fixed a) where
  x@(MkFixed a) / MkFixed b = MkFixed (a * resolution x `div` b)
  fromRational r = MkFixed (floor (r * fromInteger (resolution (undefined :: Fixed a))))

instance HasResolution a => RealFrac (Fixed a) where
  properFraction x@(MkFixed a) = let (whole, part) = a `quotRem` resolution x in (fromInteger whole, MkFixed part)

-- The flag drops the zeros at the end.
showFixed :: HasResolution a => Bool -> Fixed a -> String
showFixed chop x@(MkFixed a) = ['-' | a < 0] ++ show whole ++ ['.' | not (null decimals)] ++ decimals
  where
    unit = resolution x
    (whole, part) = abs a `quotRem` unit
    places = length (takeWhile (< unit) (iterate (* 10) 1))
    -- Rounded up, so that reading it gives the same number.
    digits = show ((part * 10 ^ places + unit - 1) `div` unit)
    decimals = (if chop then dropWhileEnd (== '0') else id) (replicate (places - length digits) '0' ++ digits)

instance HasResolution a => Show (Fixed a) where
  showsPrec d x = showParen (d > 6 && x < 0) (showString (showFixed False x))

instance HasResolution a => Read (Fixed a) where
  readsPrec _ = readParen False (\text -> unsigned text ++ [(negate x, t) | s <- past '-' text, (x, t) <- unsigned s])
    where unsigned text = [(fromRational r, rest) | (token, rest) <- lex text, (r, "") <- readFloat token]
