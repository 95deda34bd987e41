module Control.Monad.Except (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans as All
import Control.Monad.Error.Class as All
import Control.Monad.Trans.Except as All hiding (catchE, except, liftCallCC, liftListen, liftPass, throwE)
