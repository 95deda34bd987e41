{-# LANGUAGE NoImplicitPrelude #-}
-- Containers that can be folded and traversed. Most of their functions go by way of a list.
module Lsm.Foldable where

import Lsm.Base
import Lsm.Functor
import qualified Lsm.List as List
import Lsm.Monoid
import Lsm.NonEmpty
import Lsm.Number

infix 4 `elem`, `notElem`

newtype Steps a = Steps (a -> a)

instance Semigroup (Steps a) where
  Steps f <> Steps g = Steps (f . g)

instance Monoid (Steps a) where
  mempty = Steps id

class Foldable t where
  foldMap, foldMap' :: Monoid m => (a -> m) -> t a -> m
  fold :: Monoid m => t m -> m
  foldr, foldr' :: (a -> b -> b) -> b -> t a -> b
  foldl, foldl' :: (b -> a -> b) -> b -> t a -> b
  foldr1, foldl1 :: (a -> a -> a) -> t a -> a
  toList :: t a -> [a]
  null :: t a -> Bool
  length :: t a -> Int
  elem :: Eq a => a -> t a -> Bool
  maximum, minimum :: Ord a => t a -> a
  sum, product :: Num a => t a -> a
  foldMap f t = foldr (\x rest -> f x <> rest) mempty t
  foldMap' f t = foldl' (\done x -> done <> f x) mempty t
  fold t = foldMap id t
  foldr f z t = case foldMap (\x -> Steps (f x)) t of Steps steps -> steps z
  foldr' f z t = List.foldl' (flip f) z (List.reverse (toList t))
  foldl f z t = List.foldl f z (toList t)
  foldl' f z t = List.foldl' f z (toList t)
  foldr1 f t = List.foldr1 f (toList t)
  foldl1 f t = List.foldl1 f (toList t)
  toList t = foldr (:) [] t
  null t = List.null (toList t)
  length t = List.length (toList t)
  elem y t = List.any (\x -> y == x) (toList t)
  maximum t = best "maximum" max (toList t)
  minimum t = best "minimum" min (toList t)
  sum t = foldl' (+) 0 t
  product t = foldl' (*) 1 t

best :: String -> (a -> a -> a) -> [a] -> a
best name _ [] = List.emptyList name
best _ better (x : xs) = List.foldl' better x xs

class (Functor t, Foldable t) => Traversable t where
  traverse :: Applicative f => (a -> f b) -> t a -> f (t b)
  sequenceA :: Applicative f => t (f a) -> f (t a)
  mapM :: Monad m => (a -> m b) -> t a -> m (t b)
  sequence :: Monad m => t (m a) -> m (t a)
  traverse f t = sequenceA (fmap f t)
  sequenceA t = traverse id t
  mapM f t = traverse f t
  sequence t = sequenceA t

instance Foldable [] where
  foldr = List.foldr
  toList xs = xs

instance Traversable [] where
  traverse f = List.foldr (\x rest -> liftA2 (:) (f x) rest) (pure [])

deriving instance Foldable NonEmpty
deriving instance Traversable NonEmpty
deriving instance Foldable Maybe
deriving instance Traversable Maybe
deriving instance Foldable (Either e)
deriving instance Traversable (Either e)
deriving instance Foldable ((,) a)
deriving instance Traversable ((,) a)

and, or :: Foldable t => t Bool -> Bool
and t = all id t
or t = any id t

any, all :: Foldable t => (a -> Bool) -> t a -> Bool
any p t = List.any p (toList t)
all p t = List.all p (toList t)

notElem :: (Foldable t, Eq a) => a -> t a -> Bool
notElem x t = not (elem x t)

concat :: Foldable t => t [a] -> [a]
concat t = List.concat (toList t)

concatMap :: Foldable t => (a -> [b]) -> t a -> [b]
concatMap f t = List.concatMap f (toList t)

-- An action that passes a state from left to right, or from right to left.
newtype Rightward s a = Rightward (s -> (s, a)) deriving stock Functor
newtype Leftward s a = Leftward (s -> (s, a)) deriving stock Functor

instance Applicative (Rightward s) where
  pure x = Rightward (\s -> (s, x))
  Rightward first <*> Rightward second = Rightward (\s -> let { (t, f) = first s; (u, x) = second t } in (u, f x))

instance Applicative (Leftward s) where
  pure x = Leftward (\s -> (s, x))
  Leftward first <*> Leftward second = Leftward (\s -> let { (t, x) = second s; (u, f) = first t } in (u, f x))

mapAccumL, mapAccumR :: Traversable t => (s -> a -> (s, b)) -> s -> t a -> (s, t b)
mapAccumL f start t = case traverse (\x -> Rightward (\s -> f s x)) t of Rightward run -> run start
mapAccumR f start t = case traverse (\x -> Leftward (\s -> f s x)) t of Leftward run -> run start
