module Control.Monad.Trans.Class (module All) where

import Lsm.Effects as All (MonadTrans (..))
