module Data.Functor.Identity where

import Lsm.Read (readsWrapped)

newtype Identity a = Identity { runIdentity :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, Num, Real, Integral, Fractional, Semigroup, Monoid)
  deriving stock (Foldable, Traversable)

instance Show a => Show (Identity a) where
  showsPrec d (Identity x) = showParen (d > 10) (showString "Identity " . showsPrec 11 x)

instance Read a => Read (Identity a) where
  readsPrec = readsWrapped "Identity" Identity

instance Functor Identity where
  fmap f (Identity x) = Identity (f x)

instance Applicative Identity where
  pure = Identity
  Identity f <*> Identity x = Identity (f x)

instance Monad Identity where
  Identity x >>= k = k x
