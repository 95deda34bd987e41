module Data.Functor.Compose where

import Control.Applicative
import Lsm.Base (NFData)

infixr 9 `Compose`

newtype Compose f g a = Compose { getCompose :: f (g a) } deriving stock (Functor, Foldable, Traversable)

deriving instance Eq (f (g a)) => Eq (Compose f g a)
deriving instance Ord (f (g a)) => Ord (Compose f g a)
deriving newtype instance NFData (f (g a)) => NFData (Compose f g a)

instance Show (f (g a)) => Show (Compose f g a) where
  showsPrec d (Compose x) = showParen (d > 10) (showString "Compose " . showsPrec 11 x)

instance (Applicative f, Applicative g) => Applicative (Compose f g) where
  pure x = Compose (pure (pure x))
  Compose f <*> Compose x = Compose (liftA2 (<*>) f x)

instance (Alternative f, Applicative g) => Alternative (Compose f g) where
  empty = Compose empty
  Compose a <|> Compose b = Compose (a <|> b)
