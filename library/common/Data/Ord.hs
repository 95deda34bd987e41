module Data.Ord (comparing, clamp, Down (..), getDown, Ordering (..), Ord (..)) where

import Lsm.Base (Down (..), getDown)
import qualified Lsm.Read as Read

comparing :: Ord b => (a -> b) -> a -> a -> Ordering
comparing key x y = compare (key x) (key y)

clamp :: Ord a => (a, a) -> a -> a
clamp (low, high) x = min high (max x low)

instance Ord a => Ord (Down a) where
  compare (Down a) (Down b) = compare b a

instance Show a => Show (Down a) where
  showsPrec d (Down x) = showParen (d > 10) (showString "Down " . showsPrec 11 x)

instance Read a => Read (Down a) where
  readsPrec = Read.readsWrapped "Down" Down

instance Bounded a => Bounded (Down a) where
  minBound = Down maxBound
  maxBound = Down minBound

instance Applicative Down where
  pure = Down
  Down f <*> Down x = Down (f x)

instance Monad Down where
  Down x >>= k = k x

deriving newtype instance Num a => Num (Down a)
deriving newtype instance Real a => Real (Down a)
deriving newtype instance Fractional a => Fractional (Down a)
deriving newtype instance Semigroup a => Semigroup (Down a)
deriving newtype instance Monoid a => Monoid (Down a)
deriving stock instance Functor Down
deriving stock instance Foldable Down
deriving stock instance Traversable Down
