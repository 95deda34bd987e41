-- Hot loops on integers that need all 64 bits, with and without a sign.
{-# LANGUAGE BangPatterns #-}
import Data.Bits
import Data.Int
import Data.Word

next :: Num a => a -> a
next x = x * 6364136223846793005 + 1442695040888963407

-- Sums what an operation gives on a run of random pairs, whose sizes vary too.
churn :: (Integral a, Bits a, Num b) => Int -> (a -> a -> b) -> b
churn laps f = go laps 1 0
  where
    go 0 _ !total = total
    go n !x !total = go (n - 1) (next (next x)) (total * 3 + f (x `shiftR` (n .&. 3)) (next x `shiftR` (n .&. 63)))

survey :: (Integral a, FiniteBits a, Bounded a, Show a) => Int -> a -> IO ()
survey laps sample = do
  print (map (`asTypeOf` sample) [churn laps (+), churn laps (-), churn laps (*), churn laps (\x _ -> negate x)])
  print (map (`asTypeOf` sample) [churn laps (.&.), churn laps (.|.), churn laps xor, churn laps (\x _ -> complement x)])
  print [churn laps (\x y -> x `op` (y .|. 2) `asTypeOf` sample) | op <- [div, mod, quot, rem]]
  print [churn laps (\x _ -> x `mod` 1024 + x `div` 7 + x `rem` 10 + x `quot` 3 + (x .&. 255) `asTypeOf` sample)]
  print [churn laps (\x _ -> (x `shiftL` 13) `xor` (x `shiftR` 2) `xor` rotateL x 17 `asTypeOf` sample)]
  print (churn laps (\x y -> fromEnum (compare x (y `asTypeOf` sample)) + fromEnum (x < maxBound) + fromEnum (x == y)))
  print (churn laps (\x _ -> truncate (fromIntegral (x .&. (-4096) `asTypeOf` sample) / (1e6 :: Double)) :: Int))
  print (churn laps (\x _ -> fromInteger (toInteger (x `asTypeOf` sample) `div` 5) :: Word32))
  print [churn laps (\_ y -> count (y `asTypeOf` sample)) | count <- [popCount, countLeadingZeros, countTrailingZeros]]
  print (churn laps (\x y -> shiftL x (fromIntegral (y `mod` 70)) + bit (fromIntegral (x .&. 63))) `asTypeOf` sample)
  print (churn laps (\x y -> fromEnum (testBit (x `asTypeOf` sample) (fromIntegral (y `mod` 70)))), fork 11 sample)

-- Passes small and large integers to a call that is no loop.
fork :: (Bits a, Num a) => Int -> a -> a
fork 0 !x = x
fork depth !x = fork (depth - 1) (next x) `xor` fork (depth - 1) (x .&. 1023) * 3

main :: IO ()
main = do
  let laps = 3000
  survey laps (0 :: Int)
  survey laps (0 :: Word64)
  survey laps (0 :: Int32)
