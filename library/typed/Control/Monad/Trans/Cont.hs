module Control.Monad.Trans.Cont where

import Control.Monad
import Data.Functor.Identity
import Lsm.Effects hiding (callCC)

newtype ContT r m a = ContT { runContT :: (a -> m r) -> m r }
type Cont r = ContT r Identity

cont :: ((a -> r) -> r) -> Cont r a
cont f = ContT (\k -> Identity (f (runIdentity . k)))

runCont :: Cont r a -> (a -> r) -> r
runCont m k = runIdentity (runContT m (Identity . k))

evalCont :: Cont r r -> r
evalCont m = runCont m id

evalContT :: Monad m => ContT r m r -> m r
evalContT m = runContT m return

mapContT :: (m r -> m r) -> ContT r m a -> ContT r m a
mapContT f m = ContT (f . runContT m)

mapCont :: (r -> r) -> Cont r a -> Cont r a
mapCont f = mapContT (fmap f)

withContT :: ((b -> m r) -> a -> m r) -> ContT r m a -> ContT r m b
withContT f m = ContT (runContT m . f)

withCont :: ((b -> r) -> a -> r) -> Cont r a -> Cont r b
withCont f m = cont (runCont m . f)

callCC :: ((a -> ContT r m b) -> ContT r m a) -> ContT r m a
callCC f = ContT (\k -> runContT (f (\x -> ContT (\_ -> k x))) k)

resetT :: Monad m => ContT r m r -> ContT q m r
resetT m = lift (evalContT m)

shiftT :: Monad m => ((a -> m r) -> ContT r m r) -> ContT r m a
shiftT f = ContT (evalContT . f)

reset :: Cont r r -> Cont q r
reset = resetT

shift :: ((a -> r) -> Cont r r) -> Cont r a
shift f = shiftT (\k -> f (runIdentity . k))

liftLocal :: Monad m => m q -> ((q -> q) -> m r -> m r) -> (q -> q) -> ContT r m a -> ContT r m a
liftLocal current within f m = ContT (\k -> current >>= \outer -> within f (runContT m (within (const outer) . k)))

instance Functor (ContT r m) where
  fmap = liftM

instance Applicative (ContT r m) where
  pure x = ContT (\k -> k x)
  (<*>) = ap
  m *> n = m >> n

instance Monad (ContT r m) where
  m >>= f = ContT (\k -> runContT m (\x -> runContT (f x) k))

instance MonadFail m => MonadFail (ContT r m) where
  fail message = lift (fail message)

instance MonadTrans (ContT r) where
  lift m = ContT (m >>=)

instance MonadIO m => MonadIO (ContT r m) where
  liftIO action = lift (liftIO action)

instance MonadCont (ContT r m) where
  callCC = callCC

instance MonadState s m => MonadState s (ContT r m) where
  get = lift get
  put s = lift (put s)
  state f = lift (state f)

instance MonadReader q m => MonadReader q (ContT r m) where
  ask = lift ask
  local = liftLocal ask local
