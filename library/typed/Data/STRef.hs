module Data.STRef (module Data.STRef, STRef) where

import Lsm.Mutable (ST, STRef)
import qualified Untyped.Data.STRef as Untyped

newSTRef :: a -> ST s (STRef s a)
readSTRef :: STRef s a -> ST s a
writeSTRef :: STRef s a -> a -> ST s ()
modifySTRef, modifySTRef' :: STRef s a -> (a -> a) -> ST s ()
