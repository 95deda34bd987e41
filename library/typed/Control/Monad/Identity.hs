module Control.Monad.Identity (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans.Identity as All
import Data.Functor.Identity as All
