module Data.Functor.Const where

import Lsm.Base (NFData)
import Lsm.Read (readsWrapped)

newtype Const a b = Const { getConst :: a }
  deriving newtype (Eq, Ord, Bounded, Enum, Num, Real, Integral, Fractional, Semigroup, Monoid, NFData)

instance Show a => Show (Const a b) where
  showsPrec d (Const x) = showParen (d > 10) (showString "Const " . showsPrec 11 x)

instance Read a => Read (Const a b) where
  readsPrec = readsWrapped "Const" Const

instance Functor (Const a) where
  fmap _ (Const x) = Const x

instance Foldable (Const a) where
  foldr _ z _ = z

instance Traversable (Const a) where
  traverse _ (Const x) = pure (Const x)

instance Monoid a => Applicative (Const a) where
  pure _ = Const mempty
  Const a <*> Const b = Const (a <> b)
