module Control.Monad.Trans.RWS (module All) where

import Control.Monad.Trans.RWS.Lazy as All
