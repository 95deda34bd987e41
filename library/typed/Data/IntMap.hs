-- The untyped `Data.Map`, whose comparison of integers is the machine's own, with types for such keys.
module Data.IntMap (module Data.IntMap, IntMap, Key) where

import Prelude hiding (filter, foldl, foldr, lookup, map, null)
import qualified Data.Map as Map
import Lsm.Base (retype)
import qualified Lsm.Foldable as Foldable
import Lsm.IntKeys
import qualified Untyped.Data.Map as Untyped

size :: IntMap a -> Int
lookupMin, lookupMax :: IntMap a -> Maybe (Key, a)
deleteMin, deleteMax :: IntMap a -> IntMap a
splitLookup :: Key -> IntMap a -> (IntMap a, Maybe a, IntMap a)
empty :: IntMap a
singleton :: Key -> a -> IntMap a
fromList :: [(Key, a)] -> IntMap a
fromListWith :: (a -> a -> a) -> [(Key, a)] -> IntMap a
fromListWithKey :: (Key -> a -> a -> a) -> [(Key, a)] -> IntMap a
fromAscList :: [(Key, a)] -> IntMap a
fromDistinctAscList :: [(Key, a)] -> IntMap a
fromAscListWith :: (a -> a -> a) -> [(Key, a)] -> IntMap a
fromAscListWithKey :: (Key -> a -> a -> a) -> [(Key, a)] -> IntMap a
fromSet :: (Key -> a) -> IntSet -> IntMap a
null :: IntMap a -> Bool
lookup :: Key -> IntMap a -> Maybe a
member, notMember :: Key -> IntMap a -> Bool
findWithDefault :: a -> Key -> IntMap a -> a
(!) :: IntMap a -> Key -> a
(!?) :: IntMap a -> Key -> Maybe a
lookupLT, lookupLE, lookupGT, lookupGE :: Key -> IntMap a -> Maybe (Key, a)
findMin :: IntMap a -> (Key, a)
findMax :: IntMap a -> (Key, a)
isSubmapOfBy, isProperSubmapOfBy :: (a -> b -> Bool) -> IntMap a -> IntMap b -> Bool
disjoint :: IntMap a -> IntMap b -> Bool
insert :: Key -> a -> IntMap a -> IntMap a
insertWith :: (a -> a -> a) -> Key -> a -> IntMap a -> IntMap a
insertWithKey :: (Key -> a -> a -> a) -> Key -> a -> IntMap a -> IntMap a
delete :: Key -> IntMap a -> IntMap a
adjust :: (a -> a) -> Key -> IntMap a -> IntMap a
update :: (a -> Maybe a) -> Key -> IntMap a -> IntMap a
alter :: (Maybe a -> Maybe a) -> Key -> IntMap a -> IntMap a
adjustWithKey :: (Key -> a -> a) -> Key -> IntMap a -> IntMap a
updateWithKey :: (Key -> a -> Maybe a) -> Key -> IntMap a -> IntMap a
insertLookupWithKey :: (Key -> a -> a -> a) -> Key -> a -> IntMap a -> (Maybe a, IntMap a)
updateMin, updateMax :: (a -> Maybe a) -> IntMap a -> IntMap a
updateMinWithKey, updateMaxWithKey :: (Key -> a -> Maybe a) -> IntMap a -> IntMap a
minViewWithKey, maxViewWithKey :: IntMap a -> Maybe ((Key, a), IntMap a)
minView, maxView :: IntMap a -> Maybe (a, IntMap a)
deleteFindMin :: IntMap a -> ((Key, a), IntMap a)
deleteFindMax :: IntMap a -> ((Key, a), IntMap a)
union :: IntMap a -> IntMap a -> IntMap a
intersection, difference, (\\) :: IntMap a -> IntMap b -> IntMap a
unionWith :: (a -> a -> a) -> IntMap a -> IntMap a -> IntMap a
unionWithKey :: (Key -> a -> a -> a) -> IntMap a -> IntMap a -> IntMap a
intersectionWith :: (a -> b -> c) -> IntMap a -> IntMap b -> IntMap c
differenceWith :: (a -> b -> Maybe a) -> IntMap a -> IntMap b -> IntMap a
intersectionWithKey :: (Key -> a -> b -> c) -> IntMap a -> IntMap b -> IntMap c
differenceWithKey :: (Key -> a -> b -> Maybe a) -> IntMap a -> IntMap b -> IntMap a
mergeWithKey :: (Key -> a -> b -> Maybe c) -> (IntMap a -> IntMap c) -> (IntMap b -> IntMap c) -> IntMap a
  -> IntMap b -> IntMap c
compose :: IntMap a -> IntMap Key -> IntMap a
restrictKeys, withoutKeys :: IntMap a -> IntSet -> IntMap a
map :: (a -> b) -> IntMap a -> IntMap b
mapWithKey :: (Key -> a -> b) -> IntMap a -> IntMap b
mapKeys :: (Key -> Key) -> IntMap a -> IntMap a
mapKeysWith :: (a -> a -> a) -> (Key -> Key) -> IntMap a -> IntMap a
mapKeysMonotonic :: (Key -> Key) -> IntMap a -> IntMap a
mapAccum :: (s -> a -> (s, b)) -> s -> IntMap a -> (s, IntMap b)
mapAccumWithKey, mapAccumRWithKey :: (s -> Key -> a -> (s, b)) -> s -> IntMap a -> (s, IntMap b)
mapEither :: (a -> Either b c) -> IntMap a -> (IntMap b, IntMap c)
mapEitherWithKey :: (Key -> a -> Either b c) -> IntMap a -> (IntMap b, IntMap c)
mapMaybe :: (a -> Maybe b) -> IntMap a -> IntMap b
mapMaybeWithKey :: (Key -> a -> Maybe b) -> IntMap a -> IntMap b
filter :: (a -> Bool) -> IntMap a -> IntMap a
filterWithKey :: (Key -> a -> Bool) -> IntMap a -> IntMap a
partition :: (a -> Bool) -> IntMap a -> (IntMap a, IntMap a)
partitionWithKey :: (Key -> a -> Bool) -> IntMap a -> (IntMap a, IntMap a)
split :: Key -> IntMap a -> (IntMap a, IntMap a)
splitRoot :: IntMap a -> [IntMap a]
foldr, foldr' :: (a -> b -> b) -> b -> IntMap a -> b
foldl, foldl' :: (b -> a -> b) -> b -> IntMap a -> b
foldrWithKey :: (Key -> a -> b -> b) -> b -> IntMap a -> b
foldrWithKey' :: (Key -> a -> b -> b) -> b -> IntMap a -> b
foldlWithKey, foldlWithKey' :: (b -> Key -> a -> b) -> b -> IntMap a -> b
toList, toAscList, toDescList, assocs :: IntMap a -> [(Key, a)]
keys :: IntMap a -> [Key]
elems :: IntMap a -> [a]
keysSet :: IntMap a -> IntSet

alterF :: Functor f => (Maybe a -> f (Maybe a)) -> Key -> IntMap a -> f (IntMap a)
alterF f key m = fmap IntMap'Of (Map.alterF f key (retype m))

traverseWithKey :: Applicative t => (Key -> a -> t b) -> IntMap a -> t (IntMap b)
traverseWithKey f m = fmap IntMap'Of (Map.traverseWithKey f (retype m))

traverseMaybeWithKey :: Applicative t => (Key -> a -> t (Maybe b)) -> IntMap a -> t (IntMap b)
traverseMaybeWithKey f m = fmap IntMap'Of (Map.traverseMaybeWithKey f (retype m))

unionsWith :: Foldable t => (a -> a -> a) -> t (IntMap a) -> IntMap a
unionsWith f ms = Foldable.foldl' (unionWith f) empty ms

unions :: Foldable t => t (IntMap a) -> IntMap a
unions ms = Foldable.foldl' union empty ms

foldMapWithKey :: Monoid m => (Key -> a -> m) -> IntMap a -> m
foldMapWithKey f (IntMap'Of m) = Map.foldMapWithKey f m

isSubmapOf, isProperSubmapOf :: Eq a => IntMap a -> IntMap a -> Bool
isSubmapOf = isSubmapOfBy (==)
isProperSubmapOf = isProperSubmapOfBy (==)

-- Unlike that of `Data.Map`, it gives the old value.
updateLookupWithKey :: (Key -> a -> Maybe a) -> Key -> IntMap a -> (Maybe a, IntMap a)
updateLookupWithKey f key m = let !changed = updateWithKey f key m in (lookup key m, changed)
