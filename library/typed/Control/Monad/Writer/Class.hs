module Control.Monad.Writer.Class (module All) where

import Lsm.Effects as All (MonadWriter (..), censor, listens)
