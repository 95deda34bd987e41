module Data.Bitraversable where

import Data.Bifoldable
import Data.Bifunctor
import Data.Functor.Const
import Data.Functor.Identity

class (Bifunctor p, Bifoldable p) => Bitraversable p where
  bitraverse :: Applicative f => (a -> f c) -> (b -> f d) -> p a b -> f (p c d)

instance Bitraversable (,) where
  bitraverse f g ~(a, b) = (,) <$> f a <*> g b

instance Bitraversable ((,,) x) where
  bitraverse f g ~(x, a, b) = (,,) x <$> f a <*> g b

instance Bitraversable Either where
  bitraverse f g = either (fmap Left . f) (fmap Right . g)

instance Bitraversable Const where
  bitraverse f _ (Const a) = Const <$> f a

bimapM :: (Bitraversable p, Applicative f) => (a -> f c) -> (b -> f d) -> p a b -> f (p c d)
bimapM = bitraverse

bifor, biforM :: (Bitraversable p, Applicative f) => p a b -> (a -> f c) -> (b -> f d) -> f (p c d)
bifor t f g = bitraverse f g t
biforM = bifor

bisequence, bisequenceA :: (Bitraversable p, Applicative f) => p (f a) (f b) -> f (p a b)
bisequence t = bitraverse id id t
bisequenceA = bisequence

bimapDefault :: Bitraversable p => (a -> c) -> (b -> d) -> p a b -> p c d
bimapDefault f g t = runIdentity (bitraverse (Identity . f) (Identity . g) t)

bifoldMapDefault :: (Bitraversable p, Monoid m) => (a -> m) -> (b -> m) -> p a b -> m
bifoldMapDefault f g t = getConst (bitraverse (Const . f) (Const . g) t)
