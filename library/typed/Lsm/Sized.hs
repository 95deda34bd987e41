{-# LANGUAGE NoImplicitPrelude #-}
-- Integers of a fixed width. Each is held as the integer that it stands for.
module Lsm.Sized where

import Lsm.Base
import Lsm.Number

class Width a where
  width :: a -> Int
  hasSign :: a -> Bool
  -- The one that an integer wraps around to.
  narrow :: Integer -> a

-- Its instances serve every such type.
newtype Sized a = Sized a deriving (Eq, Ord) via Machine deriving Real via Integer

data Word deriving (Eq, Ord, Show) via Machine deriving (Bounded, Num, Real, Enum, Integral) via Sized Word

instance Width Word where
  width _ = 64
  hasSign _ = False
  narrow n = prim'Unsigned n

instance Width Int where
  width _ = 64
  hasSign _ = True
  narrow = fromInteger

raw :: Sized a -> Integer
raw = retype

sized :: Width a => Integer -> Sized a
sized n = Sized (narrow n)

instance Width a => Bounded (Sized a) where
  minBound = if hasSign (undefined :: a) then sized (2 ^ (width (undefined :: a) - 1)) else sized 0
  maxBound = minBound - 1

instance Width a => Num (Sized a) where
  a + b = sized (prim'WrapAdd a b)
  a - b = sized (prim'WrapSub a b)
  a * b = sized (prim'WrapMul a b)
  negate a = sized (prim'WrapSub 0 a)
  abs a = sized (abs (raw a))
  signum a = retype (signum (raw a))
  fromInteger = sized

instance Width a => Enum (Sized a) where
  succ n = if n == maxBound then pastEnd "succ" else n + 1
  pred n = if n == minBound then pastEnd "pred" else n - 1
  toEnum n = let found = fromIntegral n in if raw found == toInteger n then found else pastEnd "toEnum"
  fromEnum n = let found = fromInteger (raw n) in if toInteger found == raw n then found else pastEnd "fromEnum"
  enumFrom = boundedFrom
  enumFromThen = boundedFromThen
  enumFromTo a c = retype [raw a .. raw c]
  enumFromThenTo a b c = retype [raw a, raw b .. raw c]

instance Width a => Integral (Sized a) where
  quot a b = if raw b == -1 then overMinusOne a else prim'Quot a b
  rem a b = prim'Rem a b
  div a b = if raw b == -1 then overMinusOne a else prim'Div a b
  mod a b = prim'Mod a b
  quotRem a b = let { !q = quot a b; !r = rem a b } in (q, r)
  divMod a b = let { !q = div a b; !r = mod a b } in (q, r)
  toInteger = raw
