-- Immutable arrays, boxed or not.
module Data.Array.IArray
  (IArray, Array, module Data.Ix, array, listArray, accumArray, (!), bounds, indices, elems, assocs, (//), accum,
  amap, ixmap) where

import Data.Ix
import Lsm.Array
