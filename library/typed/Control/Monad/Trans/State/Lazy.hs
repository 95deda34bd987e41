-- The strict module of this name is this text, without the `~` on its pairs.
module Control.Monad.Trans.State.Lazy where

import Control.Applicative
import Control.Monad
import Control.Monad.Signatures
import Control.Monad.Fix
import Data.Functor.Identity
import Lsm.Effects hiding (get, gets, modify, modify', put, state)
import qualified Lsm.Effects as Any

newtype StateT s m a = StateT { runStateT :: s -> m (a, s) }
type State s = StateT s Identity

runState :: State s a -> s -> (a, s)
runState m s = runIdentity (runStateT m s)

evalState :: State s a -> s -> a
evalState m s = fst (runState m s)

execState :: State s a -> s -> s
execState m s = snd (runState m s)

evalStateT :: Monad m => StateT s m a -> s -> m a
evalStateT m s = runStateT m s >>= \ ~(x, _) -> return x

execStateT :: Monad m => StateT s m a -> s -> m s
execStateT m s = runStateT m s >>= \ ~(_, final) -> return final

mapStateT :: (m (a, s) -> n (b, s)) -> StateT s m a -> StateT s n b
mapStateT f m = StateT (f . runStateT m)

mapState :: ((a, s) -> (b, s)) -> State s a -> State s b
mapState f = mapStateT (fmap f)

withStateT, withState :: (s -> s) -> StateT s m a -> StateT s m a
withStateT f m = StateT (runStateT m . f)
withState = withStateT

state :: Monad m => (s -> (a, s)) -> StateT s m a
state f = StateT (\s -> return (f s))

get :: Monad m => StateT s m s
get = StateT (\s -> return (s, s))

put :: Monad m => s -> StateT s m ()
put s = StateT (\_ -> return ((), s))

modify, modify' :: Monad m => (s -> s) -> StateT s m ()
modify = Any.modify
modify' = Any.modify'

gets :: Monad m => (s -> a) -> StateT s m a
gets = Any.gets

-- Leaving goes back to the state at the start, or with the prime keeps the state of the moment.
liftCallCC, liftCallCC' :: CallCC m (a, s) (b, s) -> CallCC (StateT s m) a b
liftCallCC inner f = StateT (\s -> inner (\leave -> runStateT (f (\x -> StateT (\_ -> leave (x, s)))) s))
liftCallCC' inner f = StateT (\s -> inner (\leave -> runStateT (f (\x -> StateT (\now -> leave (x, now)))) s))

liftCatch :: Catch e m (a, s) -> Catch e (StateT s m) a
liftCatch inner m handler = StateT (\s -> runStateT m s `inner` \e -> runStateT (handler e) s)

liftListen :: Monad m => Listen w m (a, s) -> Listen w (StateT s m) a
liftListen inner = mapStateT (liftM (\ ~((x, s), w) -> ((x, w), s)) . inner)

liftPass :: Monad m => Pass w m (a, s) -> Pass w (StateT s m) a
liftPass inner = mapStateT (inner . liftM (\ ~((x, f), s) -> ((x, s), f)))

instance Functor m => Functor (StateT s m) where
  fmap f m = StateT (\s -> fmap (\ ~(x, next) -> (f x, next)) (runStateT m s))

instance Monad m => Applicative (StateT s m) where
  pure x = StateT (\s -> return (x, s))
  (<*>) = ap
  m *> n = m >> n

instance Monad m => Monad (StateT s m) where
  m >>= k = StateT (\s -> runStateT m s >>= \ ~(x, next) -> runStateT (k x) next)

instance MonadFail m => MonadFail (StateT s m) where
  fail message = StateT (\_ -> fail message)

instance MonadPlus m => Alternative (StateT s m) where
  empty = StateT (\_ -> mzero)
  m <|> n = StateT (\s -> runStateT m s `mplus` runStateT n s)

instance MonadPlus m => MonadPlus (StateT s m)

instance MonadFix m => MonadFix (StateT s m) where
  mfix f = StateT (\s -> mfix (\result -> runStateT (f (fst result)) s))

instance MonadTrans (StateT s) where
  lift m = StateT (\s -> m >>= \x -> return (x, s))

instance MonadIO m => MonadIO (StateT s m) where
  liftIO action = lift (liftIO action)

instance Monad m => MonadState s (StateT s m) where
  get = get
  put = put
  state = state

instance MonadReader r m => MonadReader r (StateT s m) where
  ask = lift ask
  local f = mapStateT (local f)

instance MonadWriter w m => MonadWriter w (StateT s m) where
  tell w = lift (tell w)
  listen = liftListen listen
  pass = liftPass pass

instance MonadError e m => MonadError e (StateT s m) where
  throwError e = lift (throwError e)
  catchError = liftCatch catchError

instance MonadCont m => MonadCont (StateT s m) where
  callCC = liftCallCC' callCC
