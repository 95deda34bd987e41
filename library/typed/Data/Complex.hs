module Data.Complex (Complex (..), realPart, imagPart, conjugate, mkPolar, cis, polar, magnitude, phase) where

import Lsm.Base (NFData (..))

infix 6 :+

data Complex a = !a :+ !a deriving (Eq, Show, Read, Functor, Foldable, Traversable)

realPart, imagPart :: Complex a -> a
realPart (x :+ _) = x
imagPart (_ :+ y) = y

conjugate :: Num a => Complex a -> Complex a
conjugate (x :+ y) = x :+ negate y

mkPolar :: Floating a => a -> a -> Complex a
mkPolar radius angle = (radius * cos angle) :+ (radius * sin angle)

cis :: Floating a => a -> Complex a
cis angle = cos angle :+ sin angle

polar :: RealFloat a => Complex a -> (a, a)
polar z = (magnitude z, phase z)

-- Far from 1 the parts are scaled by a power of two, which changes no digit, so that their squares stay in range.
magnitude, phase :: RealFloat a => Complex a -> a
magnitude z@(x :+ y)
  | isModerate z = sqrt (x * x + y * y)
  | otherwise = let { k = scaleOf z; a :+ b = fmap (scaleFloat (negate k)) z } in scaleFloat k (sqrt (a * a + b * b))
phase (x :+ y) = if x == 0 && y == 0 then 0 else atan2 y x

isModerate :: RealFloat a => Complex a -> Bool
isModerate (x :+ y) = let size = abs x + abs y in size < 1000000000 && size * 1000000000 > 1

scaleOf :: RealFloat a => Complex a -> Int
scaleOf (x :+ y) = max (exponent x) (exponent y)

instance RealFloat a => Num (Complex a) where
  (a :+ b) + (c :+ d) = (a + c) :+ (b + d)
  (a :+ b) - (c :+ d) = (a - c) :+ (b - d)
  (a :+ b) * (c :+ d) = (a * c - b * d) :+ (a * d + b * c)
  negate (a :+ b) = negate a :+ negate b
  abs z = magnitude z :+ 0
  signum z@(a :+ b) = if a == 0 && b == 0 then 0 else let radius = magnitude z in (a / radius) :+ (b / radius)
  fromInteger n = fromInteger n :+ 0

instance RealFloat a => Fractional (Complex a) where
  (a :+ b) / z@(c :+ d) = case if isModerate z then z else fmap (scaleFloat (negate (scaleOf z))) z of
    p :+ q -> let size = c * p + d * q in ((a * p + b * q) / size) :+ ((b * p - a * q) / size)
  fromRational r = fromRational r :+ 0

instance RealFloat a => Floating (Complex a) where
  pi = pi :+ 0
  exp (x :+ y) = mkPolar (exp x) y
  log z = log (magnitude z) :+ phase z
  sqrt z@(x :+ y)
    | x == 0 && y == 0 = 0
    | otherwise = (if x < 0 then small else large) :+ (if y < 0 then negate else id) (if x < 0 then large else small)
    where
      large = sqrt ((magnitude z + abs x) / 2)
      small = abs y / (large * 2)
  x ** y = if y == 0 then 1 else if x == 0 && realPart y > 0 then 0 else exp (log x * y)
  sin (x :+ y) = (sin x * cosh y) :+ (cos x * sinh y)
  cos (x :+ y) = (cos x * cosh y) :+ negate (sin x * sinh y)
  sinh (x :+ y) = (cos y * sinh x) :+ (sin y * cosh x)
  cosh (x :+ y) = (cos y * cosh x) :+ (sin y * sinh x)
  asin z@(x :+ y) = case log ((negate y :+ x) + sqrt (1 - z * z)) of a :+ b -> b :+ negate a
  acos z = case sqrt (1 - z * z) of p :+ q -> case log (z + (negate q :+ p)) of a :+ b -> b :+ negate a
  atan z@(x :+ y) = case log (((1 - y) :+ x) / sqrt (1 + z * z)) of a :+ b -> b :+ negate a
  asinh z = log (z + sqrt (1 + z * z))
  acosh z = log (z + sqrt (z + 1) * sqrt (z - 1))
  atanh z = 0.5 * log ((1 + z) / (1 - z))

instance Applicative Complex where
  pure x = x :+ x
  (f :+ g) <*> (x :+ y) = f x :+ g y

instance Monad Complex where
  (x :+ y) >>= k = realPart (k x) :+ imagPart (k y)

instance NFData a => NFData (Complex a) where
  rnf (x :+ y) = rnf x `seq` rnf y
