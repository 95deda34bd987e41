module Data.Bifunctor where

import Data.Functor.Const

class Bifunctor p where
  bimap :: (a -> b) -> (c -> d) -> p a c -> p b d
  first :: (a -> b) -> p a c -> p b c
  second :: (c -> d) -> p a c -> p a d
  bimap f g x = first f (second g x)
  first f x = bimap f id x
  second g x = bimap id g x

instance Bifunctor (,) where
  bimap f g ~(a, c) = (f a, g c)

instance Bifunctor ((,,) x) where
  bimap f g ~(x, a, c) = (x, f a, g c)

instance Bifunctor Either where
  bimap f g = either (Left . f) (Right . g)

instance Bifunctor Const where
  bimap f _ (Const a) = Const (f a)
