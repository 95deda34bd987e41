module Control.Monad.Reader (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans as All
import Control.Monad.Reader.Class as All
import Control.Monad.Trans.Reader as All hiding (ask, asks, liftCallCC, liftCatch, local, reader)
