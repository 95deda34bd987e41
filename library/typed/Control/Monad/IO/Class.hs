module Control.Monad.IO.Class (module All) where

import Lsm.Effects as All (MonadIO (..))
