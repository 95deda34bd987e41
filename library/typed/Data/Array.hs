-- Immutable arrays, lazy in their elements.
module Data.Array (module Data.Array, module Data.Ix, Array) where

import Data.Ix
import Lsm.Array (Array)
import qualified Lsm.Array as Any
import qualified Untyped.Data.Array as Untyped

infixl 9 !, //

bounds :: Array i e -> (i, i)
elems :: Array i e -> [e]

array :: HasCallStack => Ix i => (i, i) -> [(i, e)] -> Array i e
array = Any.array

listArray :: HasCallStack => Ix i => (i, i) -> [e] -> Array i e
listArray = Any.listArray

accumArray :: HasCallStack => Ix i => (e -> x -> e) -> e -> (i, i) -> [(i, x)] -> Array i e
accumArray = Any.accumArray

(!) :: HasCallStack => Ix i => Array i e -> i -> e
(!) = (Any.!)

indices :: Ix i => Array i e -> [i]
indices = Any.indices

assocs :: Ix i => Array i e -> [(i, e)]
assocs = Any.assocs

(//) :: HasCallStack => Ix i => Array i e -> [(i, e)] -> Array i e
(//) = (Any.//)

accum :: HasCallStack => Ix i => (e -> x -> e) -> Array i e -> [(i, x)] -> Array i e
accum = Any.accum

ixmap :: HasCallStack => (Ix i, Ix j) => (i, i) -> (i -> j) -> Array j e -> Array i e
ixmap = Any.ixmap
