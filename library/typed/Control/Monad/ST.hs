module Control.Monad.ST (ST, RealWorld, runST, fixST, stToIO) where

import Lsm.Mutable
import qualified Untyped.Lsm.Mutable as Untyped

runST :: (forall s. ST s a) -> a

fixST :: (a -> ST s a) -> ST s a
fixST = Untyped.fixIO

stToIO :: ST RealWorld a -> IO a
stToIO (ST'Of action) = action
