module Control.Monad.State.Lazy (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans as All
import Control.Monad.State.Class as All
import Control.Monad.Trans.State.Lazy as All
  hiding (get, gets, liftCallCC, liftCallCC', liftCatch, liftListen, liftPass, modify, modify', put, state)
