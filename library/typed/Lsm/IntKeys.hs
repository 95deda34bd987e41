module Lsm.IntKeys where

import Control.DeepSeq
import Data.Map (Map)
import Data.Set (Set)

type Key = Int

newtype IntMap a = IntMap'Of (Map Key a)
  deriving newtype (Eq, Ord, Show, Read, Semigroup, Monoid, Functor, Foldable, NFData)
  deriving stock Traversable

newtype IntSet = IntSet'Of (Set Key) deriving newtype (Eq, Ord, Show, Read, Semigroup, Monoid, NFData)
