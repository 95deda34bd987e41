module Data.Unique (Unique, newUnique, hashUnique) where

import Data.IORef
import Lsm.Base (NFData)
import System.IO.Unsafe

newtype Unique = Unique Int deriving (Eq, Ord) deriving anyclass NFData

{-# NOINLINE issued #-}
issued :: IORef Int
issued = unsafePerformIO (newIORef 0)

newUnique :: IO Unique
newUnique = atomicModifyIORef' issued (\n -> (n + 1, Unique (n + 1)))

hashUnique :: Unique -> Int
hashUnique (Unique n) = n
