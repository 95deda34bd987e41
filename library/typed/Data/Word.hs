module Data.Word
  ( Word, Word8, Word16, Word32, Word64, byteSwap16, byteSwap32, byteSwap64
  , bitReverse8, bitReverse16, bitReverse32, bitReverse64
  ) where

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

-- The groups of this many bits, in the opposite order.
mirror :: (FiniteBits a, Num a) => Int -> a -> a
mirror size a = go 0 0
  where
    go !done at
      | at == finiteBitSize a = done
      | otherwise = go (shiftL done size .|. shiftR a at .&. (bit size - 1)) (at + size)

bitReverse8 :: Word8 -> Word8
bitReverse8 = mirror 1

byteSwap16, bitReverse16 :: Word16 -> Word16
byteSwap16 = mirror 8
bitReverse16 = mirror 1

byteSwap32, bitReverse32 :: Word32 -> Word32
byteSwap32 = mirror 8
bitReverse32 = mirror 1

byteSwap64, bitReverse64 :: Word64 -> Word64
byteSwap64 = mirror 8
bitReverse64 = mirror 1
