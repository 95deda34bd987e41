module Control.Monad.State (module All) where

import Control.Monad.State.Lazy as All
