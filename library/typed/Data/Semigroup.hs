module Data.Semigroup (module Data.Semigroup, module Monoids, Semigroup (..), NonEmpty (..)) where

import Data.Monoid as Monoids (All (..), Any (..), Dual (..), Endo (..), Product (..), Sum (..))
import Lsm.Monoid
import Lsm.NonEmpty

newtype Min a = Min { getMin :: a } deriving newtype (Eq, Ord, Bounded, Num) deriving stock (Show, Read, Functor)
newtype Max a = Max { getMax :: a } deriving newtype (Eq, Ord, Bounded, Num) deriving stock (Show, Read, Functor)
newtype First a = First { getFirst :: a } deriving (Eq, Ord, Show, Read, Functor)
newtype Last a = Last { getLast :: a } deriving (Eq, Ord, Show, Read, Functor)

-- Compared by its first field alone.
data Arg a b = Arg a b deriving (Show, Read, Functor)

type ArgMin a b = Min (Arg a b)
type ArgMax a b = Max (Arg a b)

instance Eq a => Eq (Arg a b) where
  Arg a _ == Arg b _ = a == b

instance Ord a => Ord (Arg a b) where
  compare (Arg a _) (Arg b _) = compare a b
  max x y = if x >= y then x else y

instance Ord a => Semigroup (Min a) where
  (<>) = min

instance (Ord a, Bounded a) => Monoid (Min a) where
  mempty = maxBound

instance Ord a => Semigroup (Max a) where
  (<>) = max

instance (Ord a, Bounded a) => Monoid (Max a) where
  mempty = minBound

instance Semigroup (First a) where
  a <> _ = a

instance Semigroup (Last a) where
  _ <> b = b

mtimesDefault, stimesMonoid :: (Integral n, Monoid a) => n -> a -> a
mtimesDefault count x = if count == 0 then mempty else stimes count x
stimesMonoid count x = if count == 0 then mempty else x <> stimesMonoid (count - 1) x
