module Control.Monad.Trans.State (module All) where

import Control.Monad.Trans.State.Lazy as All
