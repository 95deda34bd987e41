module Data.Monoid (module Data.Monoid, Monoid (..), (<>)) where

import Data.Functor.Identity
import Lsm.Base (NFData (..))
import Lsm.Choice

newtype Sum a = Sum { getSum :: a }
  deriving newtype (Eq, Ord, Bounded, Num, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype Product a = Product { getProduct :: a }
  deriving newtype (Eq, Ord, Bounded, Num, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype Dual a = Dual { getDual :: a }
  deriving newtype (Eq, Ord, Bounded, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype Any = Any { getAny :: Bool } deriving (Eq, Ord, Bounded, Show, Read) deriving anyclass NFData
newtype All = All { getAll :: Bool } deriving (Eq, Ord, Bounded, Show, Read) deriving anyclass NFData
newtype First a = First { getFirst :: Maybe a }
  deriving newtype (Eq, Ord, Functor, Applicative, Monad) deriving stock (Show, Read, Foldable, Traversable)
newtype Last a = Last { getLast :: Maybe a }
  deriving newtype (Eq, Ord, Functor, Applicative, Monad) deriving stock (Show, Read, Foldable, Traversable)
newtype Endo a = Endo { appEndo :: a -> a }
newtype Alt f a = Alt { getAlt :: f a }
  deriving newtype (Functor, Applicative, Monad, Alternative, MonadPlus) deriving stock (Foldable, Traversable)
newtype Ap f a = Ap { getAp :: f a }
  deriving newtype (Functor, Applicative, Monad, MonadFail, Alternative, MonadPlus)
  deriving stock (Foldable, Traversable)

deriving instance Eq (f a) => Eq (Alt f a)
deriving instance Ord (f a) => Ord (Alt f a)
deriving instance Show (f a) => Show (Alt f a)
deriving instance Eq (f a) => Eq (Ap f a)
deriving instance Ord (f a) => Ord (Ap f a)
deriving instance Show (f a) => Show (Ap f a)

instance Num a => Semigroup (Sum a) where
  Sum a <> Sum b = Sum (a + b)
  stimes count (Sum a) = Sum (fromIntegral count * a)

instance Num a => Monoid (Sum a) where
  mempty = Sum 0

instance Num a => Semigroup (Product a) where
  Product a <> Product b = Product (a * b)
  stimes count (Product a) = Product (a ^ count)

instance Num a => Monoid (Product a) where
  mempty = Product 1

instance Semigroup a => Semigroup (Dual a) where
  Dual a <> Dual b = Dual (b <> a)

instance Monoid a => Monoid (Dual a) where
  mempty = Dual mempty

instance Semigroup Any where
  Any a <> Any b = Any (a || b)

instance Monoid Any where
  mempty = Any False

instance Semigroup All where
  All a <> All b = All (a && b)

instance Monoid All where
  mempty = All True

instance Semigroup (First a) where
  First a <> First b = First (a <|> b)

instance Monoid (First a) where
  mempty = First Nothing

instance Semigroup (Last a) where
  Last a <> Last b = Last (b <|> a)

instance Monoid (Last a) where
  mempty = Last Nothing

instance Semigroup (Endo a) where
  Endo f <> Endo g = Endo (f . g)
  stimes count f = mconcat (replicate (fromIntegral count) f)

instance Monoid (Endo a) where
  mempty = Endo id

instance Alternative f => Semigroup (Alt f a) where
  (<>) = (<|>)

instance Alternative f => Monoid (Alt f a) where
  mempty = empty

instance (Applicative f, Semigroup a) => Semigroup (Ap f a) where
  a <> b = fmap (<>) a <*> b

instance (Applicative f, Monoid a) => Monoid (Ap f a) where
  mempty = pure mempty

instance NFData a => NFData (First a) where
  rnf (First m) = maybe () rnf m

instance NFData a => NFData (Last a) where
  rnf (Last m) = maybe () rnf m
