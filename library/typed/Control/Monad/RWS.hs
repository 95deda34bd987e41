module Control.Monad.RWS (module All) where

import Control.Monad.RWS.Lazy as All
