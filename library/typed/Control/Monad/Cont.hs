module Control.Monad.Cont (module All) where

import Control.Monad as All
import Control.Monad.Cont.Class as All
import Control.Monad.Trans as All
import Control.Monad.Trans.Cont as All hiding (callCC, evalCont, evalContT, liftLocal, reset, resetT, shift, shiftT)
