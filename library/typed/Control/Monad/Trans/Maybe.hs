module Control.Monad.Trans.Maybe where

import Control.Applicative
import Control.Monad
import Control.Monad.Fix
import Control.Monad.Signatures
import Control.Monad.Trans.Except
import Lsm.Effects

newtype MaybeT m a = MaybeT { runMaybeT :: m (Maybe a) } deriving stock (Functor, Foldable, Traversable)

mapMaybeT :: (m (Maybe a) -> n (Maybe b)) -> MaybeT m a -> MaybeT n b
mapMaybeT f m = MaybeT (f (runMaybeT m))

maybeToExceptT :: Functor m => e -> MaybeT m a -> ExceptT e m a
maybeToExceptT e m = ExceptT (fmap (maybe (Left e) Right) (runMaybeT m))

exceptToMaybeT :: Functor m => ExceptT e m a -> MaybeT m a
exceptToMaybeT m = MaybeT (fmap (either (\_ -> Nothing) Just) (runExceptT m))

liftCallCC :: CallCC m (Maybe a) (Maybe b) -> CallCC (MaybeT m) a b
liftCallCC inner f = MaybeT (inner (\leave -> runMaybeT (f (MaybeT . leave . Just))))

liftCatch :: Catch e m (Maybe a) -> Catch e (MaybeT m) a
liftCatch inner m handler = MaybeT (runMaybeT m `inner` (runMaybeT . handler))

liftListen :: Monad m => Listen w m (Maybe a) -> Listen w (MaybeT m) a
liftListen inner = mapMaybeT (liftM (\(outcome, w) -> fmap (\x -> (x, w)) outcome) . inner)

liftPass :: Monad m => Pass w m (Maybe a) -> Pass w (MaybeT m) a
liftPass inner = mapMaybeT (inner . liftM (\outcome -> (fmap fst outcome, maybe id snd outcome)))

deriving instance Eq (m (Maybe a)) => Eq (MaybeT m a)
deriving instance Ord (m (Maybe a)) => Ord (MaybeT m a)

instance Show (m (Maybe a)) => Show (MaybeT m a) where
  showsPrec d (MaybeT m) = showParen (d > 10) (showString "MaybeT " . showsPrec 11 m)

instance Monad m => Applicative (MaybeT m) where
  pure x = MaybeT (return (Just x))
  (<*>) = ap
  m *> n = m >> n

instance Monad m => Monad (MaybeT m) where
  m >>= k =
    MaybeT (runMaybeT m >>= \outcome -> case outcome of { Nothing -> return Nothing; Just x -> runMaybeT (k x) })

instance Monad m => MonadFail (MaybeT m) where
  fail _ = empty

instance Monad m => Alternative (MaybeT m) where
  empty = MaybeT (return Nothing)
  m <|> n = MaybeT (runMaybeT m >>= maybe (runMaybeT n) (return . Just))

instance Monad m => MonadPlus (MaybeT m)

instance MonadFix m => MonadFix (MaybeT m) where
  mfix f = MaybeT (mfix (runMaybeT . f . maybe (error "mfix MaybeT: Nothing") id))

instance MonadRWS r w s m => MonadRWS r w s (MaybeT m)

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
  listen = liftListen listen
  pass = liftPass pass

instance MonadError e m => MonadError e (MaybeT m) where
  throwError e = lift (throwError e)
  catchError = liftCatch catchError

instance MonadCont m => MonadCont (MaybeT m) where
  callCC = liftCallCC callCC
