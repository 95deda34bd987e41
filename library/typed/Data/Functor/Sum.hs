module Data.Functor.Sum where

import Lsm.Base (NFData (..))

data Sum f g a = InL (f a) | InR (g a) deriving (Functor, Foldable, Traversable)

deriving instance (Eq (f a), Eq (g a)) => Eq (Sum f g a)
deriving instance (Ord (f a), Ord (g a)) => Ord (Sum f g a)
deriving instance (Show (f a), Show (g a)) => Show (Sum f g a)

instance (NFData (f a), NFData (g a)) => NFData (Sum f g a) where
  rnf (InL a) = rnf a
  rnf (InR b) = rnf b
