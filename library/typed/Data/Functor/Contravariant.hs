module Data.Functor.Contravariant where

infixl 4 >$, >$<

class Contravariant f where
  contramap :: (a -> b) -> f b -> f a
  (>$) :: b -> f b -> f a
  x >$ m = contramap (\_ -> x) m

(>$<) :: Contravariant f => (a -> b) -> f b -> f a
f >$< m = contramap f m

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

instance Contravariant (Op r) where
  contramap f (Op g) = Op (g . f)
