-- The strict module of this name is this text, without the `~` on its pairs.
module Control.Monad.Trans.Writer.Lazy where

import Control.Applicative
import Control.Monad
import Control.Monad.Signatures
import Control.Monad.Fix
import Data.Functor.Identity
import Lsm.Effects hiding (censor, listen, listens, pass, tell, writer)

newtype WriterT w m a = WriterT { runWriterT :: m (a, w) }
type Writer w = WriterT w Identity

runWriter :: Writer w a -> (a, w)
runWriter m = runIdentity (runWriterT m)

execWriter :: Writer w a -> w
execWriter m = snd (runWriter m)

execWriterT :: Monad m => WriterT w m a -> m w
execWriterT m = runWriterT m >>= \ ~(_, w) -> return w

mapWriterT :: (m (a, w) -> n (b, v)) -> WriterT w m a -> WriterT v n b
mapWriterT f m = WriterT (f (runWriterT m))

mapWriter :: ((a, w) -> (b, v)) -> Writer w a -> Writer v b
mapWriter f = mapWriterT (fmap f)

writer :: Monad m => (a, w) -> WriterT w m a
writer pair = WriterT (return pair)

tell :: Monad m => w -> WriterT w m ()
tell w = writer ((), w)

listen :: Monad m => WriterT w m a -> WriterT w m (a, w)
listen = listens id

listens :: Monad m => (w -> b) -> WriterT w m a -> WriterT w m (a, b)
listens f = mapWriterT (liftM (\ ~(x, w) -> ((x, f w), w)))

pass :: Monad m => WriterT w m (a, w -> w) -> WriterT w m a
pass = mapWriterT (liftM (\ ~((x, f), w) -> (x, f w)))

censor :: Monad m => (w -> w) -> WriterT w m a -> WriterT w m a
censor f = mapWriterT (liftM (\ ~(x, w) -> (x, f w)))

liftCallCC :: Monoid w => CallCC m (a, w) (b, w) -> CallCC (WriterT w m) a b
liftCallCC inner f = WriterT (inner (\leave -> runWriterT (f (\x -> WriterT (leave (x, mempty))))))

liftCatch :: Catch e m (a, w) -> Catch e (WriterT w m) a
liftCatch inner m handler = WriterT (runWriterT m `inner` (runWriterT . handler))

deriving instance Eq (m (a, w)) => Eq (WriterT w m a)
deriving instance Ord (m (a, w)) => Ord (WriterT w m a)

instance Show (m (a, w)) => Show (WriterT w m a) where
  showsPrec d (WriterT m) = showParen (d > 10) (showString "WriterT " . showsPrec 11 m)

instance Foldable m => Foldable (WriterT w m) where
  foldr f z (WriterT m) = foldr (f . fst) z m

instance Traversable m => Traversable (WriterT w m) where
  traverse f (WriterT m) = fmap WriterT (traverse (\(x, w) -> fmap (\y -> (y, w)) (f x)) m)

instance Functor m => Functor (WriterT w m) where
  fmap f = mapWriterT (fmap (\ ~(x, w) -> (f x, w)))

instance (Monoid w, Applicative m) => Applicative (WriterT w m) where
  pure x = WriterT (pure (x, mempty))
  m <*> n = WriterT (liftA2 (\ ~(f, u) ~(x, v) -> (f x, u <> v)) (runWriterT m) (runWriterT n))

instance (Monoid w, Monad m) => Monad (WriterT w m) where
  m >>= k = WriterT (runWriterT m >>= \ ~(x, u) -> runWriterT (k x) >>= \ ~(y, v) -> return (y, u <> v))

instance (Monoid w, MonadFail m) => MonadFail (WriterT w m) where
  fail message = WriterT (fail message)

instance (Monoid w, Alternative m) => Alternative (WriterT w m) where
  empty = WriterT empty
  m <|> n = WriterT (runWriterT m <|> runWriterT n)

instance (Monoid w, MonadPlus m) => MonadPlus (WriterT w m)

instance (Monoid w, MonadFix m) => MonadFix (WriterT w m) where
  mfix f = WriterT (mfix (\result -> runWriterT (f (fst result))))

instance Monoid w => MonadTrans (WriterT w) where
  lift m = WriterT (m >>= \x -> return (x, mempty))

instance (Monoid w, MonadIO m) => MonadIO (WriterT w m) where
  liftIO action = lift (liftIO action)

instance (Monoid w, Monad m) => MonadWriter w (WriterT w m) where
  writer = writer
  tell = tell
  listen = listen
  pass = pass

instance (Monoid w, MonadState s m) => MonadState s (WriterT w m) where
  get = lift get
  put s = lift (put s)
  state f = lift (state f)

instance (Monoid w, MonadReader r m) => MonadReader r (WriterT w m) where
  ask = lift ask
  local f = mapWriterT (local f)

instance (Monoid w, MonadError e m) => MonadError e (WriterT w m) where
  throwError e = lift (throwError e)
  catchError = liftCatch catchError

instance (Monoid w, MonadCont m) => MonadCont (WriterT w m) where
  callCC = liftCallCC callCC
