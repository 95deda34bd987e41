module Data.Functor.Contravariant where

import Data.Functor.Const
import Data.Proxy

infixl 4 >$, $<, >$<, >$$<

class Contravariant f where
  contramap :: (a -> b) -> f b -> f a
  (>$) :: b -> f b -> f a
  x >$ m = contramap (\_ -> x) m

(>$<) :: Contravariant f => (a -> b) -> f b -> f a
f >$< m = contramap f m

(>$$<) :: Contravariant f => f b -> (a -> b) -> f a
m >$$< f = contramap f m

($<) :: Contravariant f => f b -> b -> f a
m $< x = x >$ m

phantom :: (Functor f, Contravariant f) => f a -> f b
phantom m = () >$ (() <$ m)

defaultComparison :: Ord a => Comparison a
defaultComparison = Comparison compare

defaultEquivalence :: Eq a => Equivalence a
defaultEquivalence = Equivalence (==)

comparisonEquivalence :: Comparison a -> Equivalence a
comparisonEquivalence (Comparison order) = Equivalence (\a b -> order a b == EQ)

newtype Predicate a = Predicate { getPredicate :: a -> Bool }
newtype Comparison a = Comparison { getComparison :: a -> a -> Ordering } deriving newtype (Semigroup, Monoid)
newtype Equivalence a = Equivalence { getEquivalence :: a -> a -> Bool }
newtype Op r a = Op { getOp :: a -> r } deriving newtype (Semigroup, Monoid)

instance Contravariant Predicate where
  contramap f (Predicate p) = Predicate (p . f)

instance Semigroup (Predicate a) where
  Predicate p <> Predicate q = Predicate (\x -> p x && q x)

instance Monoid (Predicate a) where
  mempty = Predicate (const True)

instance Contravariant Comparison where
  contramap f (Comparison order) = Comparison (\a b -> order (f a) (f b))

instance Contravariant Equivalence where
  contramap f (Equivalence same) = Equivalence (\a b -> same (f a) (f b))

instance Semigroup (Equivalence a) where
  Equivalence p <> Equivalence q = Equivalence (\a b -> p a b && q a b)

instance Monoid (Equivalence a) where
  mempty = Equivalence (\_ _ -> True)

instance Contravariant (Const a) where
  contramap _ (Const x) = Const x

instance Contravariant Proxy where
  contramap _ _ = Proxy

instance Contravariant (Op r) where
  contramap f (Op g) = Op (g . f)
