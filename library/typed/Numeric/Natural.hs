module Numeric.Natural (Natural) where

import Control.Exception (ArithException (..), throw)
import Data.Ix
import Lsm.Base (NFData)

newtype Natural = Natural Integer deriving newtype (Eq, Ord, Show, Real, Integral, Ix) deriving anyclass NFData

instance Num Natural where
  Natural a + Natural b = Natural (a + b)
  Natural a - Natural b = fromInteger (a - b)
  Natural a * Natural b = Natural (a * b)
  abs n = n
  signum (Natural n) = Natural (signum n)
  fromInteger n = if n < 0 then throw Underflow else Natural n

instance Enum Natural where
  succ n = n + 1
  pred n = n - 1
  toEnum = fromIntegral
  fromEnum = fromIntegral
  enumFrom (Natural a) = map Natural [a ..]
  enumFromThen (Natural a) (Natural b) = map Natural (takeWhile (>= 0) [a, b ..])
  enumFromTo (Natural a) (Natural c) = map Natural [a .. c]
  enumFromThenTo (Natural a) (Natural b) (Natural c) = map Natural [a, b .. c]

instance Read Natural where
  readsPrec d text = [(Natural n, rest) | (n, rest) <- readsPrec d text, n >= 0]
