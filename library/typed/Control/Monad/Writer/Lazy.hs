module Control.Monad.Writer.Lazy (module All) where

import Control.Monad as All
import Control.Monad.Fix as All
import Control.Monad.Trans as All
import Control.Monad.Trans.Writer.Lazy as All
  hiding (censor, liftCallCC, liftCatch, listen, listens, pass, tell, writer)
import Control.Monad.Writer.Class as All
import Data.Monoid as All
