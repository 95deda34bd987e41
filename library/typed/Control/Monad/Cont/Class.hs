module Control.Monad.Cont.Class (module All) where

import Lsm.Effects as All (MonadCont (..))
