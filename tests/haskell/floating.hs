-- Float and Double: rounding, special values, decoding and the Floating functions.
import Data.Fixed
import Numeric (expm1, log1p)

roundings :: RealFrac a => a -> [Integer]
roundings x = [truncate x, round x, ceiling x, floor x]

kinds :: RealFloat a => a -> [Bool]
kinds x = map ($ x) [isNaN, isInfinite, isDenormalized, isNegativeZero, isIEEE]

functions :: Floating a => a -> [a]
functions x = map ($ x) [exp, log, sqrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, log1p, expm1]

thousandths :: RealFrac a => [a] -> [Int]
thousandths = map (round . (* 1000))

main :: IO ()
main = do
  print [0.1 + 0.2, 1e7, 9999999, 0.1, 0.09, 1 / 0, -1 / 0, 0 / 0, -0.0, 5e-324, 1.7976931348623157e308 :: Double]
  print [0.1 + 0.2, 1 / 3, 16777217, 1e39, 1e-45, pi, sqrt 2, fromIntegral (maxBound :: Int) :: Float]
  print (map roundings [2.5, 3.5, -2.5, -0.5, 1e20 :: Double], roundings (-1.5 :: Float))
  print (properFraction (-3.75 :: Double), properFraction (3.75 :: Float))
  print (map kinds [0 / 0, 1 / 0, 1e-310, -0.0 :: Double], kinds (1e-40 :: Float))
  print (thousandths (functions (0.5 :: Double)), thousandths (functions (0.5 :: Float)))
  print (thousandths [asinh 1, acosh 2, atanh 0.5, logBase 2 1024, 2 ** 0.5, atan2 1 (-1), atan2 (-0.0) (-1)])
  print (decodeFloat (0.1 :: Double), decodeFloat (0.1 :: Float), decodeFloat (0 :: Double), decodeFloat 5e-324)
  print (encodeFloat 3 (-1) :: Double, encodeFloat 1 200 :: Float, significand 12, exponent 12, scaleFloat 3 1.5)
  print (floatRadix 1.0, floatDigits (1 :: Float), floatRange (1 :: Float), floatRange (1 :: Double))
  print (realToFrac (0.1 :: Float) :: Double, realToFrac (0.1 :: Double) :: Float, toRational (0.75 :: Float))
  print (let nan = 0 / 0 :: Double in (nan == nan, nan < 1, nan >= 1, compare nan 1, max nan 1, min nan 1))
  print (signum (-0.0), abs (-0.0), negate 0 :: Double, recip 4, 1.1 ^ 20, 1.1 ^^ (-3), Just (-1.5 :: Float))
  print (fromInteger (2 ^ 53 + 1) :: Double, fromInteger (10 ^ 400) :: Double, fromRational (1 / 3) :: Float)
  print (div' 7.5 2 :: Int, mod' 7.5 2, mod' (-7.5) 2, divMod' 7.5 (-2) :: (Integer, Double))
