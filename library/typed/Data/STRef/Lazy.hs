module Data.STRef.Lazy (module Data.STRef.Lazy, STRef) where

import Control.Monad.ST.Lazy
import Data.STRef (STRef)
import qualified Data.STRef as Strict

newSTRef :: a -> ST s (STRef s a)
newSTRef x = strictToLazyST (Strict.newSTRef x)

readSTRef :: STRef s a -> ST s a
readSTRef ref = strictToLazyST (Strict.readSTRef ref)

writeSTRef :: STRef s a -> a -> ST s ()
writeSTRef ref x = strictToLazyST (Strict.writeSTRef ref x)

modifySTRef :: STRef s a -> (a -> a) -> ST s ()
modifySTRef ref f = strictToLazyST (Strict.modifySTRef ref f)
