-- Int and Integer: wrap-around, division, conversions and arithmetic errors.
import Control.Exception
import Numeric.Natural

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\e -> show (e :: ArithException)) show

divisions :: Integral a => a -> a -> ([a], (a, a), (a, a))
divisions a b = ([quot a b, rem a b, div a b, mod a b], quotRem a b, divMod a b)

main :: IO ()
main = do
  print (maxBound + 1 :: Int, minBound - 1 :: Int, maxBound * 2 :: Int, negate minBound :: Int, abs minBound :: Int)
  print (product [1 .. 25 :: Int], product [1 .. 25 :: Integer], 2 ^ 63 :: Int, 2 ^ 64 :: Int, 3 ^ 50 :: Int)
  print [divisions a b | a <- [7, -7 :: Int], b <- [2, -2]]
  print [divisions a b | a <- [10 ^ 20, -10 ^ 20 :: Integer], b <- [7, -7]]
  print (gcd 0 0, gcd (-12) 18, lcm (-4) 6, lcm 0 3, gcd (2 ^ 80) (6 ^ 40), map signum [-5, 0, 5])
  print (fromInteger (2 ^ 64 + 5) :: Int, fromIntegral (-1 :: Int) :: Word, toInteger (maxBound :: Int) + 1)
  print (subtract 3 1, even (-2), odd (-3), 0 ^ 0, 2 ^^ (-2), toRational (-3 :: Int), 0xff, 0o17, - 5 `mod` 3)
  print (until (> 100) (* 2) 1, 3 `asTypeOf` (0.5 :: Double), curry fst 1 2, uncurry (-) (1, 2))
  print (2 ^ 70 :: Natural, divMod 17 5 :: (Natural, Natural), take 3 [5 :: Natural ..], read "12" :: Natural)
  print (take 9 [6, 4 :: Natural ..], signum 0 :: Natural, fromEnum (4 :: Natural), pred 1 :: Natural)
  attempt (1 `div` 0 :: Int)
  attempt (1 `mod` 0 :: Integer)
  attempt (minBound `rem` (-1) :: Int)
  attempt (2 - 3 :: Natural)
  attempt (fromInteger (-1) :: Natural)
