module Data.Ord (comparing, clamp, Down (..), getDown, Ordering (..), Ord (..)) where

import Lsm.Base (Down (..), getDown)

comparing :: Ord b => (a -> b) -> a -> a -> Ordering
comparing key x y = compare (key x) (key y)

clamp :: Ord a => (a, a) -> a -> a
clamp (low, high) x = min high (max x low)

instance Ord a => Ord (Down a) where
  compare (Down a) (Down b) = compare b a

instance Show a => Show (Down a) where
  showsPrec d (Down x) = showParen (d > 10) (showString "Down " . showsPrec 11 x)

deriving newtype instance Num a => Num (Down a)
deriving stock instance Functor Down
