module Data.Functor.Identity where

newtype Identity a = Identity { runIdentity :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, Num, Semigroup, Monoid)
  deriving stock (Foldable, Traversable)

instance Show a => Show (Identity a) where
  showsPrec d (Identity x) = showParen (d > 10) (showString "Identity " . showsPrec 11 x)

instance Functor Identity where
  fmap f (Identity x) = Identity (f x)

instance Applicative Identity where
  pure = Identity
  Identity f <*> Identity x = Identity (f x)

instance Monad Identity where
  Identity x >>= k = k x
