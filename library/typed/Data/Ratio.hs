module Data.Ratio (Ratio, Rational, (%), numerator, denominator, approxRational) where

import Lsm.Number

numerator, denominator :: Ratio a -> a
numerator (n :% _) = n
denominator (_ :% d) = d

-- The fraction with the least denominator within a distance.
approxRational :: RealFrac a => a -> a -> Rational
approxRational x distance =
  between (toRational x - abs (toRational distance)) (toRational x + abs (toRational distance))
  where
    between low high
      | low <= 0 && high >= 0 = 0
      | high < 0 = negate (between (negate high) (negate low))
      | whole == low = whole
      | whole + 1 <= high = whole + 1
      | otherwise = whole + recip (between (recip (high - whole)) (recip (low - whole)))
      where whole = fromInteger (floor low)
