module Data.Bifoldable where

import Data.Functor.Const
import Data.Monoid (Endo (..))

class Bifoldable p where
  bifold :: Monoid m => p m m -> m
  bifoldMap :: Monoid m => (a -> m) -> (b -> m) -> p a b -> m
  bifoldr :: (a -> c -> c) -> (b -> c -> c) -> c -> p a b -> c
  bifoldl :: (c -> a -> c) -> (c -> b -> c) -> c -> p a b -> c
  bifold t = bifoldMap id id t
  bifoldMap f g t = bifoldr ((<>) . f) ((<>) . g) mempty t
  bifoldr f g z t = appEndo (bifoldMap (Endo . f) (Endo . g) t) z
  bifoldl f g z t = bifoldr (\a next done -> next (f done a)) (\b next done -> next (g done b)) id t z

instance Bifoldable (,) where
  bifoldr f g z ~(a, b) = f a (g b z)

instance Bifoldable ((,,) x) where
  bifoldr f g z ~(_, a, b) = f a (g b z)

instance Bifoldable Either where
  bifoldr f g z t = either f g t z

instance Bifoldable Const where
  bifoldr f _ z (Const a) = f a z

bifoldl' :: Bifoldable p => (c -> a -> c) -> (c -> b -> c) -> c -> p a b -> c
bifoldl' f g z t = bifoldr (\a next done -> next $! f done a) (\b next done -> next $! g done b) id t z

bifoldlM :: (Bifoldable p, Monad m) => (c -> a -> m c) -> (c -> b -> m c) -> c -> p a b -> m c
bifoldlM f g z t = bifoldr (\a next done -> f done a >>= next) (\b next done -> g done b >>= next) return t z

biList :: Bifoldable p => p a a -> [a]
biList t = bifoldr (:) (:) [] t

biconcat :: Bifoldable p => p [a] [a] -> [a]
biconcat t = bifold t

biconcatMap :: Bifoldable p => (a -> [c]) -> (b -> [c]) -> p a b -> [c]
biconcatMap f g t = bifoldMap f g t

binull :: Bifoldable p => p a b -> Bool
binull t = not (biany (const True) (const True) t)

bilength :: Bifoldable p => p a b -> Int
bilength t = bifoldl' (\n _ -> n + 1) (\n _ -> n + 1) 0 t

bielem :: (Bifoldable p, Eq a) => a -> p a a -> Bool
bielem x t = elem x (biList t)

bisum, biproduct :: (Bifoldable p, Num a) => p a a -> a
bisum t = sum (biList t)
biproduct t = product (biList t)

bimaximum, biminimum :: (Bifoldable p, Ord a) => p a a -> a
bimaximum t = maximum (biList t)
biminimum t = minimum (biList t)

biand, bior :: Bifoldable p => p Bool Bool -> Bool
biand t = and (biList t)
bior t = or (biList t)

biany, biall :: Bifoldable p => (a -> Bool) -> (b -> Bool) -> p a b -> Bool
biany f g t = bifoldr ((||) . f) ((||) . g) False t
biall f g t = bifoldr ((&&) . f) ((&&) . g) True t

bitraverse_, bimapM_ :: (Bifoldable p, Applicative f) => (a -> f c) -> (b -> f d) -> p a b -> f ()
bitraverse_ f g t = bifoldr ((*>) . f) ((*>) . g) (pure ()) t
bimapM_ = bitraverse_

bifor_, biforM_ :: (Bifoldable p, Applicative f) => p a b -> (a -> f c) -> (b -> f d) -> f ()
bifor_ t f g = bitraverse_ f g t
biforM_ = bifor_

bisequence_, bisequenceA_ :: (Bifoldable p, Applicative f) => p (f a) (f b) -> f ()
bisequence_ t = bitraverse_ id id t
bisequenceA_ = bisequence_
