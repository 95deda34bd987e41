-- Control over the specializer. Neither function changes a program's result.
module Lsm (specialize, dynamic) where

-- Specializes a function now, without waiting for it to get hot.
{-# INLINE specialize #-}
specialize :: a -> a
specialize f = prim'Specialize f

-- Hides a value from the specializer, so that no code is specialized on it.
{-# INLINE dynamic #-}
dynamic :: a -> a
dynamic x = prim'Dynamic x
