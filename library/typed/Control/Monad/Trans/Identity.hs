module Control.Monad.Trans.Identity where

import Control.Applicative
import Control.Monad
import Lsm.Effects

newtype IdentityT m a = IdentityT { runIdentityT :: m a }
  deriving newtype (Functor, Applicative, Monad, MonadFail, Alternative, MonadPlus, MonadIO, MonadCont)
  deriving newtype (MonadState s, MonadReader r, MonadWriter w, MonadError e)

mapIdentityT :: (m a -> n b) -> IdentityT m a -> IdentityT n b
mapIdentityT f m = IdentityT (f (runIdentityT m))

instance MonadTrans IdentityT where
  lift = IdentityT
