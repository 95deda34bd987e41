module Data.Word (Word, Word8, Word16, Word32, Word64) where

import Data.Bits
import Data.Ix
import Lsm.Base (NFData, retype)
import Lsm.Mutable (Unboxed)
import Lsm.Sized

data Word8
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Word8
  deriving anyclass (NFData, Unboxed)

instance Width Word8 where
  width _ = 8
  hasSign _ = False
  narrow n = retype (n .&. 0xff)

data Word16
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Word16
  deriving anyclass (NFData, Unboxed)

instance Width Word16 where
  width _ = 16
  hasSign _ = False
  narrow n = retype (n .&. 0xffff)

data Word32
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Word32
  deriving anyclass (NFData, Unboxed)

instance Width Word32 where
  width _ = 32
  hasSign _ = False
  narrow n = retype (n .&. 0xffffffff)

newtype Word64 = Word64 Word
  deriving newtype (Eq, Ord, Show, Read, Bounded, Num, Real, Enum, Integral, Ix, Bits, FiniteBits, Unboxed)
  deriving anyclass NFData
