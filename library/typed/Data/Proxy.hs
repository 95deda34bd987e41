module Data.Proxy where

import Lsm.Base (NFData)
import Lsm.Choice

data Proxy a = Proxy
  deriving (Eq, Ord, Show, Read, Bounded, Enum, Functor, Foldable, Traversable) deriving anyclass NFData

asProxyTypeOf :: a -> proxy a -> a
asProxyTypeOf x _ = x

instance Semigroup (Proxy a) where
  _ <> _ = Proxy

instance Monoid (Proxy a) where
  mempty = Proxy

instance Applicative Proxy where
  pure _ = Proxy
  _ <*> _ = Proxy

instance Monad Proxy where
  _ >>= _ = Proxy

instance Alternative Proxy where
  empty = Proxy
  _ <|> _ = Proxy

instance MonadPlus Proxy
