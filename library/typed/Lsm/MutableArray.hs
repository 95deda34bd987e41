-- Mutable arrays. Every monad that has them is `IO` to the machine.
module Lsm.MutableArray where

import Data.Ix
import Lsm.Array
import Lsm.IO (Structural)
import Lsm.Mutable
import qualified Untyped.Data.Array.Base as Untyped (getNumElements, numElements, unsafeAt, unsafeRead, unsafeWrite)
import qualified Untyped.Data.Array.MArray as Untyped
import qualified Untyped.Data.Array.Unsafe as Untyped
import qualified Untyped.Lsm.Mutable as Untyped

data IOArray (i :: *) (e :: *) deriving Eq via Structural
data IOUArray (i :: *) (e :: *) deriving Eq via Structural
data STArray s (i :: *) (e :: *) deriving Eq via Structural
data STUArray s (i :: *) (e :: *) deriving Eq via Structural

class Monad m => MArray a e m where
  holding'In :: m (a i e) -> Holding e

instance MArray IOArray e IO where
  holding'In _ = boxed

instance MArray (STArray s) e (ST s) where
  holding'In _ = boxed

instance Unboxed e => MArray IOUArray e IO where
  holding'In _ = unboxed

instance Unboxed e => MArray (STUArray s) e (ST s) where
  holding'In _ = unboxed

newArray :: HasCallStack => (MArray a e m, Ix i) => (i, i) -> e -> m (a i e)
newArray extent x = action
  where action = case holding'In action of Holding storage _ -> Untyped.mutableWith callSite' (shapeOf extent) storage x

newArray_ :: HasCallStack => (MArray a e m, Ix i) => (i, i) -> m (a i e)
newArray_ extent = action
  where action = case holding'In action of Holding _ blank -> newArray extent blank

unsafeNewArray_ :: HasCallStack => (MArray a e m, Ix i) => (i, i) -> m (a i e)
unsafeNewArray_ extent = newArray_ extent

newListArray :: HasCallStack => (MArray a e m, Ix i) => (i, i) -> [e] -> m (a i e)
newListArray extent xs = newArray_ extent >>= \table -> Untyped.filledWith xs table `asTypeOf` return table

readArray :: HasCallStack => (MArray a e m, Ix i) => a i e -> i -> m e
readArray table i = Untyped.readArray table i

writeArray :: HasCallStack => (MArray a e m, Ix i) => a i e -> i -> e -> m ()
writeArray table i x = Untyped.writeArray table i x

getBounds :: (MArray a e m, Ix i) => a i e -> m (i, i)
getBounds = Untyped.getBounds

getElems :: (MArray a e m, Ix i) => a i e -> m [e]
getElems = Untyped.getElems

getAssocs :: (MArray a e m, Ix i) => a i e -> m [(i, e)]
getAssocs table = getBounds table >>= \extent -> fmap (zip (range extent)) (getElems table)

mapArray :: (MArray a e' m, MArray a e m, Ix i) => (e' -> e) -> a i e' -> m (a i e)
mapArray f table = getBounds table >>= \extent -> getElems table >>= newListArray extent . map f

mapIndices :: HasCallStack => (MArray a e m, Ix i, Ix j) => (i, i) -> (i -> j) -> a j e -> m (a i e)
mapIndices extent f table = mapM (readArray table . f) (range extent) >>= newListArray extent

-- The array as it is, if it holds its elements as its type would.
asWanted :: (IArray b e, Ix i) => b i e -> b i e
asWanted table = case holding table of
  Holding storage _ -> if Untyped.isHeldIn storage table then table else listArray (bounds table) (elems table)

freeze, unsafeFreeze :: (Ix i, MArray a e m, IArray b e) => a i e -> m (b i e)
freeze table = Untyped.freeze table >>= \frozen -> return $! asWanted frozen
unsafeFreeze table = Untyped.unsafeFreeze table >>= \frozen -> return $! asWanted frozen

thaw, unsafeThaw :: (Ix i, IArray a e, MArray b e m) => a i e -> m (b i e)
thaw table = action
  where
    action = case holding'In action of
      Holding storage _ ->
        if Untyped.isHeldIn storage table then Untyped.thaw table else newListArray (bounds table) (elems table)
unsafeThaw table = thaw table

runSTArray :: (forall s. ST s (STArray s i e)) -> Array i e
runSTArray action = Untyped.runST (action >>= Untyped.unsafeFreeze)

runSTUArray :: (forall s. ST s (STUArray s i e)) -> UArray i e
runSTUArray action = Untyped.runST (action >>= Untyped.unsafeFreeze)

unsafeAt :: (IArray a e, Ix i) => a i e -> Int -> e
unsafeAt = Untyped.unsafeAt

numElements :: (IArray a e, Ix i) => a i e -> Int
numElements = Untyped.numElements

unsafeRead :: (MArray a e m, Ix i) => a i e -> Int -> m e
unsafeRead = Untyped.unsafeRead

unsafeWrite :: (MArray a e m, Ix i) => a i e -> Int -> e -> m ()
unsafeWrite = Untyped.unsafeWrite

getNumElements :: (MArray a e m, Ix i) => a i e -> m Int
getNumElements table = fmap rangeSize (getBounds table)
