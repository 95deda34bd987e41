module Control.Monad.Fix (MonadFix (..), fix) where

import Data.Function (fix)
import Data.Functor.Identity
import Lsm.Mutable (ST)
import Lsm.NonEmpty
import qualified Untyped.Lsm.Mutable as Untyped

class Monad m => MonadFix m where
  mfix :: (a -> m a) -> m a

instance MonadFix Identity where
  mfix f = fix (f . runIdentity)

instance MonadFix Maybe where
  mfix f = fix (f . maybe (error "mfix Maybe: Nothing") id)

instance MonadFix (Either e) where
  mfix f = fix (f . either (\_ -> error "mfix Either: Left") id)

instance MonadFix [] where
  mfix f = case fix (f . head) of { [] -> []; x : _ -> x : mfix (tail . f) }

instance MonadFix NonEmpty where
  mfix f = case mfix (foldr (:) [] . f) of ~(x : xs) -> x :| xs

instance MonadFix ((->) r) where
  mfix f = \r -> fix (\x -> f x r)

instance MonadFix IO where
  mfix = Untyped.fixIO

deriving via IO instance MonadFix (ST s)
