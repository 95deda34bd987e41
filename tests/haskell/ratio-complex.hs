-- Ratios and complex numbers.
import Control.Exception
import Data.Complex
import Data.Ratio

near :: Complex Double -> (Int, Int)
near (a :+ b) = (round (a * 1000), round (b * 1000))

z :: Complex Double
z = 3 :+ 4

main :: IO ()
main = do
  print [6 % 8, 3 % (-6), 0 % 5, 1 % 2 + 1 % 3, 1 % 2 - 3 % 4, 2 % 3 * (9 % 4), (1 % 2) / (-1 % 4), recip (-2 % 3)]
  print (numerator (4 % (-6)), denominator (4 % (-6)), abs (-1 % 2), signum (-1 % 2), Just (1 % 2 :: Ratio Int))
  print (compare (1 % 3) (1 % 2), 2 % 4 == 1 % 2, 0.125 :: Rational, 1e-3 :: Rational, (2 % 3) ^^ (-2))
  print (map round [1 % 2, 3 % 2, -5 % 2], floor (-1 % 3), ceiling (1 % 3), properFraction (-7 % 2))
  print ([1 % 2 .. 3], [1, 2 % 3 .. 0], succ (1 % 2), fromEnum (7 % 2), read "3 % 6" :: Rational)
  print (approxRational pi 0.001, approxRational (-0.333) 0.01, approxRational 2 0, fromRational (22 % 7) :: Double)
  try (evaluate (1 % 0)) >>= \r -> print (r :: Either ArithException Rational)
  print [z + 1, z - z, z * z, z / (1 :+ 2), negate z, abs z, signum z, signum 0, conjugate z, recip z, 0.5]
  print (realPart z, imagPart z, magnitude z, phase (0 :+ 0), magnitude (3e200 :+ 4e200), fst (polar z))
  print (map near [mkPolar 2 1, cis pi, sqrt (-4), sqrt z, exp z, log z, z ** 2, 0 ** z, z ** 0, logBase 2 z, pi])
  print (map (near . ($ 0.5 :+ 0.25)) [sin, cos, tan, sinh, cosh, tanh, asin, acos, atan, asinh, acosh, atanh])
  print (fmap round z, sum z, traverse (\x -> [x]) z, read "1.0 :+ (-2.0)" :: Complex Float, Just z, z == z)
  print (sqrt (-1) :: Complex Double)
