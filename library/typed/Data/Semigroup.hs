module Data.Semigroup (module Data.Semigroup, module Monoids, Semigroup (..), NonEmpty (..)) where

import Data.Bifunctor
import Data.Functor.Identity
import Data.Monoid as Monoids (All (..), Any (..), Dual (..), Endo (..), Product (..), Sum (..))
import Lsm.Base (NFData (..))
import Lsm.Monoid
import Lsm.NonEmpty

newtype Min a = Min { getMin :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, Num, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype Max a = Max { getMax :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, Num, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype First a = First { getFirst :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity
newtype Last a = Last { getLast :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, NFData) deriving stock (Show, Read, Functor, Foldable, Traversable)
  deriving (Applicative, Monad) via Identity

-- Compared by its first field alone.
data Arg a b = Arg a b deriving (Show, Read, Functor, Foldable, Traversable)

type ArgMin a b = Min (Arg a b)
type ArgMax a b = Max (Arg a b)

instance Eq a => Eq (Arg a b) where
  Arg a _ == Arg b _ = a == b

instance Ord a => Ord (Arg a b) where
  compare (Arg a _) (Arg b _) = compare a b
  max x y = if x >= y then x else y

instance Bifunctor Arg where
  bimap f g (Arg a b) = Arg (f a) (g b)

instance (NFData a, NFData b) => NFData (Arg a b) where
  rnf (Arg a b) = rnf a `seq` rnf b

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

mtimesDefault, stimesMonoid, stimesIdempotentMonoid :: (Integral n, Monoid a) => n -> a -> a
mtimesDefault count x = if count == 0 then mempty else stimes count x
stimesMonoid count x = if count == 0 then mempty else x <> stimesMonoid (count - 1) x
stimesIdempotentMonoid count x
  | count < 0 = error "stimesIdempotentMonoid: negative multiplier"
  | otherwise = if count == 0 then mempty else x

stimesIdempotent :: Integral n => n -> a -> a
stimesIdempotent count x = if count > 0 then x else error "stimesIdempotent: positive multiplier expected"

cycle1 :: Semigroup a => a -> a
cycle1 x = let endless = x <> endless in endless

diff :: Semigroup a => a -> Endo a
diff x = Endo (x <>)
