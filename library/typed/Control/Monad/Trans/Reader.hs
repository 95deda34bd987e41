module Control.Monad.Trans.Reader where

import Control.Applicative
import Control.Monad
import Control.Monad.Signatures
import Control.Monad.Fix
import Data.Functor.Identity
import Lsm.Effects hiding (ask, asks, local, reader)

newtype ReaderT r m a = ReaderT { runReaderT :: r -> m a }
type Reader r = ReaderT r Identity

runReader :: Reader r a -> r -> a
runReader m r = runIdentity (runReaderT m r)

mapReaderT :: (m a -> n b) -> ReaderT r m a -> ReaderT r n b
mapReaderT f m = ReaderT (f . runReaderT m)

mapReader :: (a -> b) -> Reader r a -> Reader r b
mapReader = fmap

withReaderT, withReader :: (q -> r) -> ReaderT r m a -> ReaderT q m a
withReaderT f m = ReaderT (runReaderT m . f)
withReader = withReaderT

ask :: Monad m => ReaderT r m r
ask = ReaderT return

asks, reader :: Monad m => (r -> a) -> ReaderT r m a
asks f = ReaderT (\r -> return (f r))
reader = asks

local :: (r -> r) -> ReaderT r m a -> ReaderT r m a
local = withReaderT

liftCallCC :: CallCC m a b -> CallCC (ReaderT r m) a b
liftCallCC inner f = ReaderT (\r -> inner (\leave -> runReaderT (f (ReaderT . const . leave)) r))

liftCatch :: Catch e m a -> Catch e (ReaderT r m) a
liftCatch inner m handler = ReaderT (\r -> runReaderT m r `inner` \e -> runReaderT (handler e) r)

instance Functor m => Functor (ReaderT r m) where
  fmap f m = ReaderT (\r -> fmap f (runReaderT m r))

instance Applicative m => Applicative (ReaderT r m) where
  pure x = ReaderT (\_ -> pure x)
  m <*> n = ReaderT (\r -> runReaderT m r <*> runReaderT n r)
  m *> n = ReaderT (\r -> runReaderT m r *> runReaderT n r)

instance Monad m => Monad (ReaderT r m) where
  m >>= k = ReaderT (\r -> runReaderT m r >>= \x -> runReaderT (k x) r)

instance MonadFail m => MonadFail (ReaderT r m) where
  fail message = lift (fail message)

instance Alternative m => Alternative (ReaderT r m) where
  empty = ReaderT (\_ -> empty)
  m <|> n = ReaderT (\r -> runReaderT m r <|> runReaderT n r)

instance MonadPlus m => MonadPlus (ReaderT r m)

instance MonadFix m => MonadFix (ReaderT r m) where
  mfix f = ReaderT (\r -> mfix (\x -> runReaderT (f x) r))

instance MonadTrans (ReaderT r) where
  lift m = ReaderT (\_ -> m)

instance MonadIO m => MonadIO (ReaderT r m) where
  liftIO action = lift (liftIO action)

instance Monad m => MonadReader r (ReaderT r m) where
  ask = ask
  local = local
  reader = reader

instance MonadState s m => MonadState s (ReaderT r m) where
  get = lift get
  put s = lift (put s)
  state f = lift (state f)

instance MonadWriter w m => MonadWriter w (ReaderT r m) where
  tell w = lift (tell w)
  listen = mapReaderT listen
  pass = mapReaderT pass

instance MonadError e m => MonadError e (ReaderT r m) where
  throwError e = lift (throwError e)
  catchError = liftCatch catchError

instance MonadCont m => MonadCont (ReaderT r m) where
  callCC = liftCallCC callCC
