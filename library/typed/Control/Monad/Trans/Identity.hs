module Control.Monad.Trans.Identity where

import Control.Applicative
import Control.Monad
import Control.Monad.Fix
import Control.Monad.Signatures
import Lsm.Effects

newtype IdentityT m a = IdentityT { runIdentityT :: m a }
  deriving newtype (Functor, Applicative, Monad, MonadFail, Alternative, MonadPlus, MonadIO, MonadCont)
  deriving newtype (MonadState s, MonadReader r, MonadWriter w, MonadError e, MonadFix)
  deriving stock (Foldable, Traversable)

mapIdentityT :: (m a -> n b) -> IdentityT m a -> IdentityT n b
mapIdentityT f m = IdentityT (f (runIdentityT m))

liftCallCC :: CallCC m a b -> CallCC (IdentityT m) a b
liftCallCC inner f = IdentityT (inner (\leave -> runIdentityT (f (IdentityT . leave))))

liftCatch :: Catch e m a -> Catch e (IdentityT m) a
liftCatch inner m handler = IdentityT (runIdentityT m `inner` (runIdentityT . handler))

deriving instance Eq (m a) => Eq (IdentityT m a)
deriving instance Ord (m a) => Ord (IdentityT m a)

instance Show (m a) => Show (IdentityT m a) where
  showsPrec d (IdentityT m) = showParen (d > 10) (showString "IdentityT " . showsPrec 11 m)

instance MonadTrans IdentityT where
  lift = IdentityT
