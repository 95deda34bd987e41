module Control.Monad.Trans.Maybe where

import Control.Applicative
import Control.Monad
import Control.Monad.Trans.Except
import Lsm.Effects

newtype MaybeT m a = MaybeT { runMaybeT :: m (Maybe a) } deriving stock (Functor, Foldable, Traversable)

mapMaybeT :: (m (Maybe a) -> n (Maybe b)) -> MaybeT m a -> MaybeT n b
mapMaybeT f m = MaybeT (f (runMaybeT m))

maybeToExceptT :: Functor m => e -> MaybeT m a -> ExceptT e m a
maybeToExceptT e m = ExceptT (fmap (maybe (Left e) Right) (runMaybeT m))

exceptToMaybeT :: Functor m => ExceptT e m a -> MaybeT m a
exceptToMaybeT m = MaybeT (fmap (either (\_ -> Nothing) Just) (runExceptT m))

instance Monad m => Applicative (MaybeT m) where
  pure x = MaybeT (return (Just x))
  (<*>) = ap
  m *> n = m >> n

instance Monad m => Monad (MaybeT m) where
  m >>= k = MaybeT (runMaybeT m >>= \outcome -> case outcome of { Nothing -> return Nothing; Just x -> runMaybeT (k x) })

instance Monad m => MonadFail (MaybeT m) where
  fail _ = empty

instance Monad m => Alternative (MaybeT m) where
  empty = MaybeT (return Nothing)
  m <|> n = MaybeT (runMaybeT m >>= maybe (runMaybeT n) (return . Just))

instance Monad m => MonadPlus (MaybeT m)

instance MonadTrans MaybeT where
  lift m = MaybeT (liftM Just m)

instance MonadIO m => MonadIO (MaybeT m) where
  liftIO action = lift (liftIO action)

instance MonadState s m => MonadState s (MaybeT m) where
  get = lift get
  put s = lift (put s)
  state f = lift (state f)

instance MonadReader r m => MonadReader r (MaybeT m) where
  ask = lift ask
  local f = mapMaybeT (local f)

instance MonadWriter w m => MonadWriter w (MaybeT m) where
  tell w = lift (tell w)
  listen = mapMaybeT (liftM (\(outcome, w) -> fmap (\x -> (x, w)) outcome) . listen)
  pass = mapMaybeT (pass . liftM (\outcome -> (fmap fst outcome, maybe id snd outcome)))

instance MonadError e m => MonadError e (MaybeT m) where
  throwError e = lift (throwError e)
  catchError m handler = MaybeT (runMaybeT m `catchError` (runMaybeT . handler))

instance MonadCont m => MonadCont (MaybeT m) where
  callCC f = MaybeT (callCC (\leave -> runMaybeT (f (MaybeT . leave . Just))))
