module Data.Int (Int, Int8, Int16, Int32, Int64) where

import Data.Bits
import Data.Ix
import Lsm.Base (NFData, retype)
import Lsm.Mutable (Unboxed)
import Lsm.Sized

data Int8
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Int8
  deriving anyclass (NFData, Unboxed)

instance Width Int8 where
  width _ = 8
  hasSign _ = True
  narrow n = retype (((n + 0x80) .&. 0xff) - 0x80)

data Int16
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Int16
  deriving anyclass (NFData, Unboxed)

instance Width Int16 where
  width _ = 16
  hasSign _ = True
  narrow n = retype (((n + 0x8000) .&. 0xffff) - 0x8000)

data Int32
  deriving (Eq, Ord, Show, Real, Ix) via Integer
  deriving (Read, Bounded, Num, Enum, Integral, Bits, FiniteBits) via Sized Int32
  deriving anyclass (NFData, Unboxed)

instance Width Int32 where
  width _ = 32
  hasSign _ = True
  narrow n = retype (((n + 0x80000000) .&. 0xffffffff) - 0x80000000)

newtype Int64 = Int64 Int
  deriving newtype (Eq, Ord, Show, Read, Bounded, Num, Real, Enum, Integral, Ix, Bits, FiniteBits, Unboxed)
  deriving anyclass NFData
