module Control.Monad.State.Class (module All) where

import Lsm.Effects as All (MonadState (..), gets, modify, modify')
