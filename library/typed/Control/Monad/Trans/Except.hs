module Control.Monad.Trans.Except where

import Control.Applicative
import Control.Monad
import Control.Monad.Signatures
import Control.Monad.Fix
import Data.Functor.Identity
import Lsm.Effects

newtype ExceptT e m a = ExceptT (m (Either e a)) deriving stock (Functor, Foldable, Traversable)
type Except e = ExceptT e Identity

deriving instance Eq (m (Either e a)) => Eq (ExceptT e m a)
deriving instance Ord (m (Either e a)) => Ord (ExceptT e m a)
deriving instance Show (m (Either e a)) => Show (ExceptT e m a)

{-# INLINE runExceptT #-}
runExceptT :: ExceptT e m a -> m (Either e a)
runExceptT (ExceptT m) = m

runExcept :: Except e a -> Either e a
runExcept m = runIdentity (runExceptT m)

except :: Monad m => Either e a -> ExceptT e m a
except outcome = ExceptT (return outcome)

mapExceptT :: (m (Either e a) -> n (Either f b)) -> ExceptT e m a -> ExceptT f n b
mapExceptT f m = ExceptT (f (runExceptT m))

mapExcept :: (Either e a -> Either f b) -> Except e a -> Except f b
mapExcept f = mapExceptT (fmap f)

withExceptT :: Functor m => (e -> f) -> ExceptT e m a -> ExceptT f m a
withExceptT f = mapExceptT (fmap (either (Left . f) Right))

withExcept :: (e -> f) -> Except e a -> Except f a
withExcept = withExceptT

throwE :: Monad m => e -> ExceptT e m a
throwE e = except (Left e)

catchE :: Monad m => ExceptT e m a -> (e -> ExceptT f m a) -> ExceptT f m a
catchE m handler = ExceptT (runExceptT m >>= either (runExceptT . handler) (return . Right))

liftCallCC :: CallCC m (Either e a) (Either e b) -> CallCC (ExceptT e m) a b
liftCallCC inner f = ExceptT (inner (\leave -> runExceptT (f (ExceptT . leave . Right))))

liftListen :: Monad m => Listen w m (Either e a) -> Listen w (ExceptT e m) a
liftListen inner = mapExceptT (liftM (\(outcome, w) -> fmap (\x -> (x, w)) outcome) . inner)

liftPass :: Monad m => Pass w m (Either e a) -> Pass w (ExceptT e m) a
liftPass inner = mapExceptT (inner . liftM (\outcome -> (fmap fst outcome, either (\_ -> id) snd outcome)))

instance Monad m => Applicative (ExceptT e m) where
  pure x = except (Right x)
  (<*>) = ap
  m *> n = m >> n

instance Monad m => Monad (ExceptT e m) where
  m >>= k =
    ExceptT (runExceptT m >>= \outcome -> case outcome of { Left e -> return (Left e); Right x -> runExceptT (k x) })

instance MonadFail m => MonadFail (ExceptT e m) where
  fail message = ExceptT (fail message)

instance (Monad m, Monoid e) => Alternative (ExceptT e m) where
  empty = throwE mempty
  m <|> n = m `catchE` \e -> withExceptT (e <>) n

instance (Monad m, Monoid e) => MonadPlus (ExceptT e m)

instance MonadFix m => MonadFix (ExceptT e m) where
  mfix f = ExceptT (mfix (runExceptT . f . either (\_ -> error "mfix ExceptT: Left") id))

instance MonadTrans (ExceptT e) where
  lift m = ExceptT (liftM Right m)

instance MonadIO m => MonadIO (ExceptT e m) where
  liftIO action = lift (liftIO action)

instance Monad m => MonadError e (ExceptT e m) where
  throwError = throwE
  catchError = catchE

instance MonadState s m => MonadState s (ExceptT e m) where
  get = lift get
  put s = lift (put s)
  state f = lift (state f)

instance MonadReader r m => MonadReader r (ExceptT e m) where
  ask = lift ask
  local f = mapExceptT (local f)

instance MonadWriter w m => MonadWriter w (ExceptT e m) where
  tell w = lift (tell w)
  listen = liftListen listen
  pass = liftPass pass

instance MonadRWS r w s m => MonadRWS r w s (ExceptT e m)

instance MonadCont m => MonadCont (ExceptT e m) where
  callCC = liftCallCC callCC
