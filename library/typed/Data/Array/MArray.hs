module Data.Array.MArray
  ( MArray, module Data.Ix, newArray, newArray_, newListArray, readArray, writeArray, getBounds, getElems, getAssocs
  , mapArray, mapIndices, freeze, thaw
  ) where

import Data.Ix
import Lsm.MutableArray
