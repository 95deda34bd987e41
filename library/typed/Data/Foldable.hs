module Data.Foldable
  ( module Data.Foldable, Foldable (..), notElem, maximumBy, minimumBy, and, or, any, all, concat, concatMap, find
  , traverse_, mapM_, forM_, sequence_, msum
  ) where

import Control.Monad (forM_, msum)
import Data.List (find, maximumBy, minimumBy)
import Lsm.Choice
import Lsm.Foldable
import Lsm.Monad

foldlM :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m b
foldlM f z t = foldM f z t

foldrM :: (Foldable t, Monad m) => (a -> b -> m b) -> b -> t a -> m b
foldrM f z t = foldM (flip f) z (reverse (toList t))

for_ :: (Foldable t, Applicative f) => t a -> (a -> f b) -> f ()
for_ t f = traverse_ f t

sequenceA_ :: (Foldable t, Applicative f) => t (f a) -> f ()
sequenceA_ t = traverse_ id t

asum :: (Foldable t, Alternative f) => t (f a) -> f a
asum t = foldr (<|>) empty t
