-- What Haskell 98 allowed, and arithmetic on large integers of either sign.
{-# LANGUAGE DatatypeContexts, NPlusKPatterns #-}
import Data.Ratio ((%))
import System.CPUTime (getCPUTime)

data Eq a => Pair a = Pair a a deriving Show

fib :: Int -> Integer
fib (n + 2) = fib (n + 1) + fib n
fib n = toInteger n

main :: IO ()
main = do
  before <- getCPUTime
  print (fib 15, fib (-3), Pair 'a' 'b')
  let values = [sign * size | size <- [0, 6, 2 ^ 64, 6 ^ 60, 15 ^ 40 + 1], sign <- [1, -1]] :: [Integer]
  mapM_ (\op -> print (sum (zipWith (*) [1 ..] [x `op` y | x <- values, y <- values, y /= 0]))) [div, mod, quot, rem, (*)]
  print (sum [gcd x y | x <- values, y <- values], sum [1 % k | k <- [1 .. 60]])
  after <- getCPUTime
  print (after > before)
