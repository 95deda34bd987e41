-- Integers of a fixed width, and Data.Bits.
import Data.Bits
import Data.Int
import Data.Ix
import Data.Word

survey :: (Bounded a, Integral a, FiniteBits a, Show a, Read a, Ix a) => a -> IO ()
survey x = do
  print ([minBound, maxBound, maxBound + 1, minBound - 1, negate x, x * x * x, abs minBound, read "300"], toInteger x)
  print (divMod (negate x) 7, quotRem (negate x) 7, [maxBound - 1 ..] `asTypeOf` [x], range (x, x + 1))
  print [x .&. 12, x .|. 3, xor x 255, complement x, shiftL x 5, shiftR (negate x) 2, shift x (-1), shiftL x 70]
  print [rotateL x 3, rotateR x 3, rotate (negate x) (-67), setBit x 7, clearBit x 2, complementBit x 0, bit 7]
  print (popCount (negate x), countLeadingZeros x, countTrailingZeros x, finiteBitSize x, bitSizeMaybe x, isSigned x)

main :: IO ()
main = do
  survey (100 :: Int8) >> survey (100 :: Int16) >> survey (100 :: Int32) >> survey (100 :: Int64)
  survey (100 :: Word8) >> survey (100 :: Word16) >> survey (100 :: Word32) >> survey (100 :: Word64)
  survey (100 :: Int) >> survey (100 :: Word)
  print (fromIntegral (200 :: Word8) :: Int8, fromIntegral (-1 :: Int8) :: Word32, truncate 65.9 :: Word8)
  print [shiftL 1 100, shiftR (-5) 1, complement 0, -1 .&. 2 ^ 70, xor (-2 ^ 70) 5, bit 65, rotate 1 3 :: Integer]
  print (popCount (2 ^ 70 - 1 :: Integer), testBit (-1 :: Integer) 200, bitSizeMaybe (0 :: Integer))
  print (popCount (-3 :: Integer), testBit (-1 :: Int) 64, testBit (5 :: Word8) 2, zeroBits :: Int)
  print (unsafeShiftL 1 4 :: Int, unsafeShiftR 256 4 :: Word, countTrailingZeros (0 :: Word16))
