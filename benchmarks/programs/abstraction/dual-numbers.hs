-- Forward-mode differentiation through Num instances on dual numbers, nested to get a second derivative.
-- expect 2000: 18440
-- expect 10000: 92202
-- expect 80000000: 737616084
-- limit: 4
{-# LANGUAGE BangPatterns, RankNTypes #-}
import Data.List (foldl')
import System.Environment (getArgs)

data Dual a = Dual { primal :: a, tangent :: a }

constant :: Num a => a -> Dual a
constant x = Dual x 0

instance Num a => Num (Dual a) where
  Dual a a' + Dual b b' = Dual (a + b) (a' + b')
  Dual a a' - Dual b b' = Dual (a - b) (a' - b')
  Dual a a' * Dual b b' = Dual (a * b) (a' * b + a * b')
  negate (Dual a a') = Dual (negate a) (negate a')
  abs (Dual a a') = Dual (abs a) (a' * signum a)
  signum = constant . signum . primal
  fromInteger = constant . fromInteger

instance Fractional a => Fractional (Dual a) where
  Dual a a' / Dual b b' = let q = a / b in Dual q ((a' - q * b') / b)
  fromRational = constant . fromRational

derivative :: Num a => (Dual a -> Dual a) -> a -> a
derivative f x = tangent (f (Dual x 1))

horner :: Num a => [a] -> a -> a
horner coefficients x = foldr (\c rest -> c + x * rest) 0 coefficients

curve :: Fractional a => a -> a
curve x = horner [1, -3, 0.5, 2] x / (1 + x ^ (2 :: Int))

-- The bending energy of a curve at a point: its curvature squared, times the square of its speed.
bending :: (forall a. Fractional a => a -> a) -> Double -> Double
bending f x = bend * bend / (stretch * stretch)
  where
    slope = derivative f x
    bend = derivative (derivative f) x
    stretch = 1 + slope * slope

-- The midpoint rule on [0, 2], with n slices.
integrate :: Int -> (Double -> Double) -> Double
integrate n f = width * foldl' (\acc i -> acc + f ((fromIntegral i + 0.5) * width)) 0 [0 .. n - 1]
  where width = 2 / fromIntegral n

-- Scaled by n, so that each size has its own answer, and rounded well above the error of the arithmetic.
report :: Int -> Double -> Int
report n area = round (area * fromIntegral n)

general :: Int -> Int
general n = report n (integrate n (bending curve))

hand :: Int -> Int
hand n = report n (width * go 0 0)
  where
    width = 2 / fromIntegral n
    go :: Int -> Double -> Double
    go !i !acc
      | i >= n = acc
      | otherwise = go (i + 1) (acc + bend * bend / (stretch * stretch))
      where
        x = (fromIntegral i + 0.5) * width
        p = 1 + x * (-3 + x * (0.5 + x * 2))
        p' = -3 + x * (1 + x * 6)
        p'' = 1 + x * 12
        q = 1 + x * x
        height = p / q
        slope = (p' - height * 2 * x) / q
        bend = (p'' - 4 * x * slope - 2 * height) / q
        stretch = 1 + slope * slope

main :: IO ()
main = do
  [which, size] <- getArgs
  print ((if which == "hand" then hand else general) (read size))
