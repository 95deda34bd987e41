module Data.Bits (Bits (..), FiniteBits (..), toIntegralSized, bitDefault, testBitDefault, popCountDefault) where

import Lsm.Base (retype)
import Lsm.Sized
import qualified Untyped.Data.Bits as Untyped

infixl 8 `shift`, `shiftL`, `shiftR`, `unsafeShiftL`, `unsafeShiftR`, `rotate`, `rotateL`, `rotateR`
infixl 7 .&.
infixl 6 `xor`
infixl 5 .|.

class Eq a => Bits a where
  (.&.), (.|.), xor :: a -> a -> a
  complement :: a -> a
  shift, shiftL, shiftR, unsafeShiftL, unsafeShiftR, rotate, rotateL, rotateR :: a -> Int -> a
  setBit, clearBit, complementBit :: a -> Int -> a
  zeroBits :: a
  bit :: Int -> a
  testBit :: a -> Int -> Bool
  bitSizeMaybe :: a -> Maybe Int
  isSigned :: a -> Bool
  popCount, bitSize :: a -> Int
  shift a n = if n >= 0 then shiftL a n else shiftR a (negate n)
  shiftL a n = shift a n
  shiftR a n = shift a (negate n)
  unsafeShiftL a n = shiftL a n
  unsafeShiftR a n = shiftR a n
  rotate a n = if n >= 0 then rotateL a n else rotateR a (negate n)
  rotateL a n = rotate a n
  rotateR a n = rotate a (negate n)
  setBit a n = a .|. bit n
  clearBit a n = a .&. complement (bit n)
  complementBit a n = a `xor` bit n
  zeroBits = clearBit (bit 0) 0
  bitSize a = maybe (error "bitSize is undefined") id (bitSizeMaybe a)

class Bits a => FiniteBits a where
  finiteBitSize, countLeadingZeros, countTrailingZeros :: a -> Int
  countLeadingZeros a = length (takeWhile (not . testBit a) [finiteBitSize a - 1, finiteBitSize a - 2 .. 0])
  countTrailingZeros a = length (takeWhile (not . testBit a) [0 .. finiteBitSize a - 1])

toIntegralSized :: (Integral a, Integral b, Bits a, Bits b) => a -> Maybe b
toIntegralSized a = if (a >= 0 || isSigned b) && toInteger b == toInteger a then Just b else Nothing
  where b = fromIntegral a

bitDefault :: (Bits a, Num a) => Int -> a
bitDefault n = shiftL 1 n

testBitDefault :: (Bits a, Num a) => a -> Int -> Bool
testBitDefault a n = a .&. bit n /= 0

popCountDefault :: (Bits a, Num a) => a -> Int
popCountDefault a = length (takeWhile (/= 0) (iterate (\rest -> rest .&. (rest - 1)) a))

instance Bits Bool where
  (.&.) = (&&)
  (.|.) = (||)
  xor = (/=)
  complement = not
  shift = testBit
  rotate a _ = a
  bit n = n == 0
  testBit a n = a && n == 0
  bitSizeMaybe _ = Just 1
  isSigned _ = False
  popCount = fromEnum

instance FiniteBits Bool where
  finiteBitSize _ = 1

instance Bits Integer where
  (.&.) = (Untyped..&.)
  (.|.) = (Untyped..|.)
  xor = Untyped.xor
  complement = Untyped.complement
  shiftL = Untyped.shiftL
  shiftR = Untyped.shiftR
  rotate = shift
  bit = Untyped.bit
  testBit = Untyped.testBit
  bitSizeMaybe _ = Nothing
  isSigned _ = True
  popCount = Untyped.popCount

instance Width a => Bits (Sized a) where
  (.&.) = (Untyped..&.)
  (.|.) = (Untyped..|.)
  xor = Untyped.xor
  complement a = sized (prim'WrapSub (-1 :: Int) a)
  -- Each factor is a small integer.
  shiftL a n
    | n < 62 = sized (prim'WrapMul a (bit n :: Integer))
    | otherwise = sized (prim'WrapMul (prim'WrapMul a (bit 32 :: Integer)) (bit (min n 64 - 32) :: Integer))
  shiftR = Untyped.shiftR
  rotate a@(Sized x) n = let turn = n `mod` width x in shiftL a turn .|. sized (shiftR (unsigned a) (width x - turn))
  bit n = shiftL 1 n
  testBit a@(Sized x) n = n < width x && testBit (raw a) n
  bitSizeMaybe (Sized x) = Just (width x)
  isSigned (Sized x) = hasSign x
  popCount a = popCount (unsigned a)

unsigned :: Width a => Sized a -> Integer
unsigned a@(Sized x) = prim'Unsigned a .&. shiftR 0xffffffffffffffff (64 - width x)

instance Width a => FiniteBits (Sized a) where
  finiteBitSize (Sized x) = width x
  countLeadingZeros a@(Sized x) = Untyped.countLeadingZeros (retype (unsigned a)) - (64 - width x)
  countTrailingZeros a = popCount (complement a .&. (a - 1))

deriving via (Sized Int) instance Bits Int
deriving via (Sized Int) instance FiniteBits Int
deriving via (Sized Word) instance Bits Word
deriving via (Sized Word) instance FiniteBits Word
