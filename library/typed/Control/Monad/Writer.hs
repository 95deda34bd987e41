module Control.Monad.Writer (module All) where

import Control.Monad.Writer.Lazy as All
