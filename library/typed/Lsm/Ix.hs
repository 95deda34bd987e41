{-# LANGUAGE NoImplicitPrelude #-}
module Lsm.Ix where

import Lsm.Base
import Lsm.List
import Lsm.Number
import Lsm.Sized
import qualified Untyped.Lsm.Base as Untyped

-- How an array finds the offset of an index, once it has checked it.
data Layout

class Ord a => Ix a where
  range :: (a, a) -> [a]
  index, unsafeIndex :: (a, a) -> a -> Int
  inRange :: (a, a) -> a -> Bool
  rangeSize :: (a, a) -> Int
  layout'Of :: (a, a) -> Layout
  index bounds i = if inRange bounds i then unsafeIndex bounds i else error "Error in array index"
  unsafeIndex bounds i = index bounds i
  rangeSize bounds@(_, high) = if inRange bounds high then unsafeIndex bounds high + 1 else 0
  layout'Of bounds = Untyped.Layout'By (index bounds)

instance Ix Integer where
  range (low, high) = [low .. high]
  unsafeIndex (low, _) i = fromInteger (i - low)
  inRange (low, high) i = low <= i && i <= high
  layout'Of (low, high) = Untyped.Layout'Line low (high - low + 1)

deriving via Integer instance Ix Int
deriving via Integer instance Ix Word

instance Ix Char where
  range = rangeBy fromEnum toEnum
  unsafeIndex = offsetBy fromEnum
  inRange = inRangeBy fromEnum

instance (Ix a, Ix b) => Ix (a, b) where
  range ((a, b), (a', b')) = [(i, j) | i <- range (a, a'), j <- range (b, b')]
  unsafeIndex ((a, b), (a', b')) (i, j) = unsafeIndex (a, a') i * rangeSize (b, b') + unsafeIndex (b, b') j
  inRange ((a, b), (a', b')) (i, j) = inRange (a, a') i && inRange (b, b') j
  layout'Of bounds@((a, b), (a', b')) = case (layout'Of (a, a'), layout'Of (b, b')) of
    (Untyped.Layout'Line top rows, Untyped.Layout'Line left columns) -> Untyped.Layout'Grid top rows left columns
    _ -> Untyped.Layout'By (index bounds)

deriving instance Ix Bool
deriving instance Ix Ordering

-- What derived instances are made of.

rangeBy :: (a -> Int) -> (Int -> a) -> (a, a) -> [a]
rangeBy position at (low, high) = map at [position low .. position high]

inRangeBy :: (a -> Int) -> (a, a) -> a -> Bool
inRangeBy position (low, high) i = inRange (position low, position high) (position i)

offsetBy :: (a -> Int) -> (a, a) -> a -> Int
offsetBy position (low, _) i = position i - position low

{-# INLINE thenIndex #-}
thenIndex :: Int -> (Int, Int) -> Int
thenIndex before (size, offset) = before * size + offset
