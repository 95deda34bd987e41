module Data.Traversable (module Data.Traversable, Traversable (..), forM, mapAccumL, mapAccumR) where

import Control.Monad (forM)
import Data.Functor.Const
import Data.Functor.Identity
import Lsm.Foldable

for :: (Traversable t, Applicative f) => t a -> (a -> f b) -> f (t b)
for t f = traverse f t

fmapDefault :: Traversable t => (a -> b) -> t a -> t b
fmapDefault f t = runIdentity (traverse (Identity . f) t)

foldMapDefault :: (Traversable t, Monoid m) => (a -> m) -> t a -> m
foldMapDefault f t = getConst (traverse (Const . f) t)
