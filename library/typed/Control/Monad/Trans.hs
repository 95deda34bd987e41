module Control.Monad.Trans (module All) where

import Control.Monad.IO.Class as All
import Control.Monad.Trans.Class as All
