module Data.Type.Equality where

infix 4 :~:

data a :~: b where
  Refl :: a :~: a

deriving instance Eq (a :~: b)
deriving instance Show (a :~: b)

sym :: a :~: b -> b :~: a
sym Refl = Refl

trans :: a :~: b -> b :~: c -> a :~: c
trans Refl Refl = Refl

castWith :: a :~: b -> a -> b
castWith Refl x = x

gcastWith :: a :~: b -> (a ~ b => r) -> r
gcastWith Refl x = x

class TestEquality f where
  testEquality :: f a -> f b -> Maybe (a :~: b)
