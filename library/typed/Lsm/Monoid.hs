{-# LANGUAGE NoImplicitPrelude #-}
module Lsm.Monoid where

import Lsm.Base
import Lsm.List
import Lsm.NonEmpty
import Lsm.Number

infixr 6 <>

class Semigroup a where
  (<>) :: a -> a -> a
  sconcat :: NonEmpty a -> a
  stimes :: Integral n => n -> a -> a
  sconcat (x :| xs) = foldr1 (<>) (x : xs)
  stimes count x
    | count <= 0 = error "stimes: positive multiplier expected"
    | count == 1 = x
    | even count = stimes (count `quot` 2) (x <> x)
    | otherwise = stimes (count - 1) x <> x

class Semigroup a => Monoid a where
  mempty :: a
  mappend :: a -> a -> a
  mconcat :: [a] -> a
  mappend a b = a <> b
  mconcat xs = foldr mappend mempty xs

instance Semigroup [a] where
  (<>) = (++)
  stimes count xs = concat (replicate (asCount count) xs)

instance Monoid [a] where
  mempty = []
  mconcat = concat

instance Semigroup (NonEmpty a) where
  ~(x :| xs) <> ~(y :| ys) = x :| xs ++ y : ys

instance Semigroup Ordering where
  first <> second = case first of { EQ -> second; _ -> first }

instance Monoid Ordering where
  mempty = EQ

instance Semigroup a => Semigroup (Maybe a) where
  Nothing <> b = b
  a <> Nothing = a
  Just a <> Just b = Just (a <> b)
  stimes count m = case m of { Just a | count /= 0 -> Just (stimes count a); _ -> Nothing }

instance Semigroup a => Monoid (Maybe a) where
  mempty = Nothing

instance Semigroup (Either a b) where
  Left _ <> b = b
  a <> _ = a

instance Semigroup b => Semigroup (a -> b) where
  f <> g = \x -> f x <> g x

instance Monoid b => Monoid (a -> b) where
  mempty _ = mempty

instance Semigroup () where
  _ <> _ = ()

instance Monoid () where
  mempty = ()

instance (Semigroup a, Semigroup b) => Semigroup (a, b) where
  (a, b) <> (a', b') = (a <> a', b <> b')

instance (Monoid a, Monoid b) => Monoid (a, b) where
  mempty = (mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c) => Semigroup (a, b, c) where
  (a, b, c) <> (a', b', c') = (a <> a', b <> b', c <> c')

instance (Monoid a, Monoid b, Monoid c) => Monoid (a, b, c) where
  mempty = (mempty, mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c, Semigroup d) => Semigroup (a, b, c, d) where
  (a, b, c, d) <> (a', b', c', d') = (a <> a', b <> b', c <> c', d <> d')

instance (Monoid a, Monoid b, Monoid c, Monoid d) => Monoid (a, b, c, d) where
  mempty = (mempty, mempty, mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c, Semigroup d, Semigroup e) => Semigroup (a, b, c, d, e) where
  (a, b, c, d, e) <> (a', b', c', d', e') = (a <> a', b <> b', c <> c', d <> d', e <> e')

instance (Monoid a, Monoid b, Monoid c, Monoid d, Monoid e) => Monoid (a, b, c, d, e) where
  mempty = (mempty, mempty, mempty, mempty, mempty)
