module Control.Monad.Trans.Writer (module All) where

import Control.Monad.Trans.Writer.Lazy as All
