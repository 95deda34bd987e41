module Control.Monad.Error.Class (module All) where

import Lsm.Effects as All (MonadError (..), liftEither)
