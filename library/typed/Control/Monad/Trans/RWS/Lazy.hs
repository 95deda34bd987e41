-- The strict module of this name is this text, without the `~` on its triples.
module Control.Monad.Trans.RWS.Lazy (module Control.Monad.Trans.RWS.Lazy, module Operations) where

import Control.Applicative
import Control.Monad
import Control.Monad.Fix
import Control.Monad.Signatures
import Data.Functor.Identity
import Lsm.Effects
import Lsm.Effects as Operations (ask, asks, censor, get, gets, listen, listens, local, modify, pass, put, reader,
  state, tell, writer)

newtype RWST r w s m a = RWST { runRWST :: r -> s -> m (a, s, w) }
type RWS r w s = RWST r w s Identity

rws :: (r -> s -> (a, s, w)) -> RWS r w s a
rws f = RWST (\r s -> Identity (f r s))

runRWS :: RWS r w s a -> r -> s -> (a, s, w)
runRWS m r s = runIdentity (runRWST m r s)

evalRWS :: RWS r w s a -> r -> s -> (a, w)
evalRWS m r s = runIdentity (evalRWST m r s)

execRWS :: RWS r w s a -> r -> s -> (s, w)
execRWS m r s = runIdentity (execRWST m r s)

evalRWST :: Monad m => RWST r w s m a -> r -> s -> m (a, w)
evalRWST m r s = runRWST m r s >>= \ ~(x, _, w) -> return (x, w)

execRWST :: Monad m => RWST r w s m a -> r -> s -> m (s, w)
execRWST m r s = runRWST m r s >>= \ ~(_, final, w) -> return (final, w)

mapRWST :: (m (a, s, w) -> n (b, s, v)) -> RWST r w s m a -> RWST r v s n b
mapRWST f m = RWST (\r s -> f (runRWST m r s))

withRWST, withRWS :: (q -> s -> (r, s)) -> RWST r w s m a -> RWST q w s m a
withRWST f m = RWST (\q s -> uncurry (runRWST m) (f q s))
withRWS = withRWST

mapRWS :: ((a, s, w) -> (b, s, v)) -> RWS r w s a -> RWS r v s b
mapRWS f = mapRWST (fmap f)

-- Leaving goes back to the state at the start, or with the prime keeps the state of the moment.
liftCallCC, liftCallCC' :: Monoid w => CallCC m (a, s, w) (b, s, w) -> CallCC (RWST r w s m) a b
liftCallCC inner f = RWST (\r s -> inner (\leave -> runRWST (f (\x -> RWST (\_ _ -> leave (x, s, mempty)))) r s))
liftCallCC' inner f = RWST (\r s -> inner (\leave -> runRWST (f (\x -> RWST (\_ t -> leave (x, t, mempty)))) r s))

liftCatch :: Catch e m (a, s, w) -> Catch e (RWST r w s m) a
liftCatch inner m handler = RWST (\r s -> runRWST m r s `inner` \e -> runRWST (handler e) r s)

instance Functor m => Functor (RWST r w s m) where
  fmap f = mapRWST (fmap (\ ~(x, s, w) -> (f x, s, w)))

instance (Monoid w, Monad m) => Applicative (RWST r w s m) where
  pure x = RWST (\_ s -> return (x, s, mempty))
  (<*>) = ap
  m *> n = m >> n

instance (Monoid w, Monad m) => Monad (RWST r w s m) where
  m >>= k = RWST $ \r s ->
    runRWST m r s >>= \ ~(x, next, u) -> runRWST (k x) r next >>= \ ~(y, final, v) -> return (y, final, u <> v)

instance (Monoid w, MonadFail m) => MonadFail (RWST r w s m) where
  fail message = RWST (\_ _ -> fail message)

instance (Monoid w, MonadPlus m) => Alternative (RWST r w s m) where
  empty = RWST (\_ _ -> mzero)
  m <|> n = RWST (\r s -> runRWST m r s `mplus` runRWST n r s)

instance (Monoid w, MonadPlus m) => MonadPlus (RWST r w s m)

instance (Monoid w, MonadFix m) => MonadFix (RWST r w s m) where
  mfix f = RWST (\r s -> mfix (\result -> runRWST (f (case result of (x, _, _) -> x)) r s))

instance (Monoid w, MonadCont m) => MonadCont (RWST r w s m) where
  callCC = liftCallCC' callCC

instance Monoid w => MonadTrans (RWST r w s) where
  lift m = RWST (\_ s -> m >>= \x -> return (x, s, mempty))

instance (Monoid w, MonadIO m) => MonadIO (RWST r w s m) where
  liftIO action = lift (liftIO action)

instance (Monoid w, Monad m) => MonadReader r (RWST r w s m) where
  ask = RWST (\r s -> return (r, s, mempty))
  local f m = RWST (runRWST m . f)

instance (Monoid w, Monad m) => MonadWriter w (RWST r w s m) where
  tell w = RWST (\_ s -> return ((), s, w))
  listen = mapRWST (liftM (\ ~(x, s, w) -> ((x, w), s, w)))
  pass = mapRWST (liftM (\ ~((x, f), s, w) -> (x, s, f w)))

instance (Monoid w, Monad m) => MonadState s (RWST r w s m) where
  state f = RWST (\_ s -> case f s of ~(x, next) -> return (x, next, mempty))

instance (Monoid w, Monad m) => MonadRWS r w s (RWST r w s m)

instance (Monoid w, MonadError e m) => MonadError e (RWST r w s m) where
  throwError e = lift (throwError e)
  catchError = liftCatch catchError
