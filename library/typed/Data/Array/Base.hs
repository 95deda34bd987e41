-- Elements by their offset from 0. Unlike GHC's, these are checked.
module Data.Array.Base
  (module Arrays, STArray, STUArray, unsafeAt, numElements, unsafeNewArray_, unsafeRead, unsafeWrite, getNumElements,
  unsafeFreeze, unsafeThaw) where

import Data.Array.MArray as Arrays
import Data.Array.Unboxed as Arrays
import Lsm.MutableArray
