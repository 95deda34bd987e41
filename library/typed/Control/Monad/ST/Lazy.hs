-- State threads that run only as far as their results are needed.
module Control.Monad.ST.Lazy (ST, RealWorld, runST, fixST, stToIO, strictToLazyST, lazyToStrictST) where

import Control.Monad.Fix
import Control.Monad.ST (RealWorld)
import qualified Control.Monad.ST as Strict
import Control.Monad.ST.Unsafe
import Data.IORef
import System.IO.Unsafe

-- Evaluating a thread has all the effects before it. It is a reference of its own run, so no two runs share a step.
type Thread = IORef ()

newtype ST s a = ST (Thread -> (a, Thread))

run :: ST s a -> Thread -> (a, Thread)
run (ST steps) = steps

runST :: (forall s. ST s a) -> a
runST m = unsafePerformIO (fmap (fst . run m) (newIORef ()))

fixST :: (a -> ST s a) -> ST s a
fixST f = ST (\thread -> fix (\result -> run (f (fst result)) thread))

strictToLazyST :: Strict.ST s a -> ST s a
strictToLazyST m = ST (\ !thread -> unsafePerformIO (readIORef thread >> (,) <$> unsafeSTToIO m <*> newIORef ()))

lazyToStrictST :: ST s a -> Strict.ST s a
lazyToStrictST m = unsafeIOToST (newIORef () >>= \thread -> case run m thread of (x, !_) -> return x)

stToIO :: ST RealWorld a -> IO a
stToIO m = Strict.stToIO (lazyToStrictST m)

instance Functor (ST s) where
  fmap f m = m >>= pure . f

instance Applicative (ST s) where
  pure x = ST (\thread -> (x, thread))
  m <*> n = m >>= \f -> fmap f n

instance Monad (ST s) where
  m >>= k = ST (\thread -> let (x, next) = run m thread in run (k x) next)

instance MonadFail (ST s) where
  fail = errorWithoutStackTrace

instance MonadFix (ST s) where
  mfix = fixST
