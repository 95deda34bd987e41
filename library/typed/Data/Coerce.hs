module Data.Coerce (Coercible, coerce) where

import Lsm.Base (retype)
import Lsm.Builtin (Coercible)

coerce :: Coercible a b => a -> b
coerce x = retype x
