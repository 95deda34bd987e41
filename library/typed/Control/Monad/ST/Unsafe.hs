module Control.Monad.ST.Unsafe where

import Lsm.Mutable
import System.IO.Unsafe

unsafeIOToST :: IO a -> ST s a
unsafeIOToST = ST'Of

unsafeSTToIO :: ST s a -> IO a
unsafeSTToIO (ST'Of action) = action

unsafeInterleaveST :: ST s a -> ST s a
unsafeInterleaveST (ST'Of action) = ST'Of (unsafeInterleaveIO action)
