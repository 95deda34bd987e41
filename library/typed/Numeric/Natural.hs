module Numeric.Natural (Natural) where

import Control.Exception (ArithException (..), throw)
import Data.Bits
import Data.Ix
import Lsm.Base (NFData)
import Lsm.Natural

deriving newtype instance Eq Natural
deriving newtype instance Ord Natural
deriving newtype instance Show Natural
deriving newtype instance Real Natural
deriving newtype instance Integral Natural
deriving newtype instance Ix Natural
instance NFData Natural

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

instance Bits Natural where
  Natural a .&. Natural b = Natural (a .&. b)
  Natural a .|. Natural b = Natural (a .|. b)
  xor (Natural a) (Natural b) = Natural (xor a b)
  complement _ = error "Bits.complement: Natural complement undefined"
  shift (Natural a) n = Natural (shift a n)
  rotate = shift
  bit n = Natural (bit n)
  clearBit (Natural a) n = Natural (clearBit a n)
  testBit (Natural a) = testBit a
  bitSizeMaybe _ = Nothing
  isSigned _ = False
  popCount (Natural a) = popCount a
