module Data.Proxy where

data Proxy a = Proxy deriving (Eq, Ord, Show, Read, Bounded, Functor)

asProxyTypeOf :: a -> proxy a -> a
asProxyTypeOf x _ = x
