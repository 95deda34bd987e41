-- The untyped `Data.Set`, with types for integers.
module Data.IntSet (module Data.IntSet, IntSet, Key) where

import Prelude hiding (filter, foldl, foldr, map, null)
import qualified Data.Set as Set
import qualified Lsm.Foldable as Foldable
import Lsm.IntKeys
import qualified Untyped.Data.Set as Untyped

empty :: IntSet
singleton :: Key -> IntSet
fromList :: [Key] -> IntSet
fromAscList :: [Key] -> IntSet
fromDistinctAscList :: [Key] -> IntSet
insert, delete :: Key -> IntSet -> IntSet
size :: IntSet -> Int
null :: IntSet -> Bool
member, notMember :: Key -> IntSet -> Bool
isSubsetOf, isProperSubsetOf, disjoint :: IntSet -> IntSet -> Bool
lookupLT, lookupLE, lookupGT, lookupGE :: Key -> IntSet -> Maybe Key
lookupMin, lookupMax :: IntSet -> Maybe Key
findMin :: IntSet -> Key
findMax :: IntSet -> Key
deleteMin, deleteMax :: IntSet -> IntSet
minView, maxView :: IntSet -> Maybe (Key, IntSet)
deleteFindMin :: IntSet -> (Key, IntSet)
deleteFindMax :: IntSet -> (Key, IntSet)
union, intersection, difference, (\\) :: IntSet -> IntSet -> IntSet
filter :: (Key -> Bool) -> IntSet -> IntSet
partition :: (Key -> Bool) -> IntSet -> (IntSet, IntSet)
split :: Key -> IntSet -> (IntSet, IntSet)
splitMember :: Key -> IntSet -> (IntSet, Bool, IntSet)
splitRoot :: IntSet -> [IntSet]
foldr, foldr', fold :: (Key -> b -> b) -> b -> IntSet -> b
foldl, foldl' :: (b -> Key -> b) -> b -> IntSet -> b
toList, toAscList, toDescList, elems :: IntSet -> [Key]
map, mapMonotonic :: (Key -> Key) -> IntSet -> IntSet

unions :: Foldable t => t IntSet -> IntSet
unions sets = Foldable.foldl' union empty sets

alterF :: Functor f => (Bool -> f Bool) -> Key -> IntSet -> f IntSet
alterF f key (IntSet'Of set) = fmap IntSet'Of (Set.alterF f key set)
