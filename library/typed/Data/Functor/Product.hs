module Data.Functor.Product where

import Lsm.Base (NFData (..))

data Product f g a = Pair (f a) (g a) deriving (Functor, Foldable, Traversable)

deriving instance (Eq (f a), Eq (g a)) => Eq (Product f g a)
deriving instance (Ord (f a), Ord (g a)) => Ord (Product f g a)
deriving instance (Show (f a), Show (g a)) => Show (Product f g a)

instance (Applicative f, Applicative g) => Applicative (Product f g) where
  pure x = Pair (pure x) (pure x)
  Pair f g <*> Pair a b = Pair (f <*> a) (g <*> b)

instance (Monad f, Monad g) => Monad (Product f g) where
  Pair m n >>= k = Pair (m >>= \x -> case k x of Pair a _ -> a) (n >>= \x -> case k x of Pair _ b -> b)

instance (NFData (f a), NFData (g a)) => NFData (Product f g a) where
  rnf (Pair a b) = rnf a `seq` rnf b
