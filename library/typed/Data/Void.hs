module Data.Void where

import Lsm.Base (NFData)

data Void deriving (Eq, Ord, Show, Read) deriving anyclass NFData

instance Semigroup Void where
  a <> _ = a

absurd :: Void -> a
absurd nothing = case nothing of {}

vacuous :: Functor f => f Void -> f a
vacuous = fmap absurd
