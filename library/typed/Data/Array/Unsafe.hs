module Data.Array.Unsafe (unsafeFreeze, unsafeThaw) where

import Lsm.MutableArray
