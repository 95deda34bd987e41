module Data.Void where

data Void deriving (Eq, Ord, Show)

absurd :: Void -> a
absurd nothing = case nothing of {}

vacuous :: Functor f => f Void -> f a
vacuous = fmap absurd
