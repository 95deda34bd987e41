module Control.Monad.RWS.Lazy (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans as All
import Control.Monad.Reader.Class as All
import Control.Monad.State.Class as All
import Control.Monad.Trans.RWS.Lazy as All hiding (liftCallCC, liftCallCC', liftCatch)
import Control.Monad.Writer.Class as All
import Data.Monoid as All
import Lsm.Effects as All (MonadRWS)
