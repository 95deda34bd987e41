module Control.Monad.Reader.Class (module All) where

import Lsm.Effects as All (MonadReader (..), asks)
