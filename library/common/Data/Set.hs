-- Finite sets of ordered elements: maps whose values are all (). Import it qualified.
module Data.Set (module Data.Set, Set) where

import Prelude hiding (drop, filter, foldl, foldr, map, null, splitAt, take)
import qualified Data.Map as Map
import qualified Lsm.Foldable as List
import qualified Data.List as List (group, map)
import Lsm.Base (NFData (..), Set (..))

infixl 9 \\

empty :: Set a
empty = Set'Of Map.empty

singleton :: a -> Set a
singleton x = Set'Of (Map.singleton x ())

fromList :: Ord a => [a] -> Set a
fromList xs = List.foldl' (\s x -> insert x s) empty xs

fromAscList, fromDescList :: Eq a => [a] -> Set a
fromAscList xs = Set'Of (Map.fromAscList [(x, ()) | x : _ <- List.group xs])
fromDescList xs = Set'Of (Map.fromDescList [(x, ()) | x : _ <- List.group xs])

fromDistinctAscList, fromDistinctDescList :: [a] -> Set a
fromDistinctAscList xs = Set'Of (Map.fromDistinctAscList [(x, ()) | x <- xs])
fromDistinctDescList xs = Set'Of (Map.fromDistinctDescList [(x, ()) | x <- xs])

powerSet :: Set a -> Set (Set a)
powerSet s = fromDistinctAscList (List.map fromDistinctAscList ([] : List.foldr extend [] (toList s)))
  where extend x later = List.map (x :) ([] : later) ++ later

insert, delete :: Ord a => a -> Set a -> Set a
insert x (Set'Of m) = Set'Of (Map.insert x () m)
delete x (Set'Of m) = Set'Of (Map.delete x m)

alterF :: (Ord a, Functor f) => (Bool -> f Bool) -> a -> Set a -> f (Set a)
alterF f x s = fmap (\present -> if present then insert x s else delete x s) (f (member x s))

valid :: Ord a => Set a -> Bool
valid (Set'Of m) = Map.valid m

size :: Set a -> Int
size (Set'Of m) = Map.size m

null :: Set a -> Bool
null s = size s == 0

member, notMember :: Ord a => a -> Set a -> Bool
member x (Set'Of m) = Map.member x m
notMember x s = not (member x s)

isSubsetOf, isProperSubsetOf, disjoint :: Ord a => Set a -> Set a -> Bool
isSubsetOf (Set'Of a) (Set'Of b) = Map.isSubmapOf a b
isProperSubsetOf a b = size a < size b && isSubsetOf a b
disjoint (Set'Of a) (Set'Of b) = Map.disjoint a b

lookupLT, lookupLE, lookupGT, lookupGE :: Ord a => a -> Set a -> Maybe a
lookupLT x (Set'Of m) = fmap fst (Map.lookupLT x m)
lookupLE x (Set'Of m) = fmap fst (Map.lookupLE x m)
lookupGT x (Set'Of m) = fmap fst (Map.lookupGT x m)
lookupGE x (Set'Of m) = fmap fst (Map.lookupGE x m)

lookupMin, lookupMax :: Set a -> Maybe a
lookupMin (Set'Of m) = fmap fst (Map.lookupMin m)
lookupMax (Set'Of m) = fmap fst (Map.lookupMax m)

findMin :: HasCallStack => Set a -> a
findMin (Set'Of m) = fst (Map.findMin m)

findMax :: HasCallStack => Set a -> a
findMax (Set'Of m) = fst (Map.findMax m)

elemAt :: HasCallStack => Int -> Set a -> a
elemAt position (Set'Of m) = fst (Map.elemAt position m)

lookupIndex :: Ord a => a -> Set a -> Maybe Int
lookupIndex x (Set'Of m) = Map.lookupIndex x m

findIndex :: HasCallStack => Ord a => a -> Set a -> Int
findIndex x (Set'Of m) = Map.findIndex x m

deleteAt :: HasCallStack => Int -> Set a -> Set a
deleteAt position (Set'Of m) = Set'Of (Map.deleteAt position m)

deleteMin, deleteMax :: Set a -> Set a
deleteMin (Set'Of m) = Set'Of (Map.deleteMin m)
deleteMax (Set'Of m) = Set'Of (Map.deleteMax m)

minView, maxView :: Set a -> Maybe (a, Set a)
minView s = fmap (\x -> (x, deleteMin s)) (lookupMin s)
maxView s = fmap (\x -> (x, deleteMax s)) (lookupMax s)

deleteFindMin :: HasCallStack => Set a -> (a, Set a)
deleteFindMin s = (findMin s, deleteMin s)

deleteFindMax :: HasCallStack => Set a -> (a, Set a)
deleteFindMax s = (findMax s, deleteMax s)

union, intersection, difference, (\\) :: Ord a => Set a -> Set a -> Set a
union (Set'Of a) (Set'Of b) = Set'Of (Map.union a b)
intersection (Set'Of a) (Set'Of b) = Set'Of (Map.intersection a b)
difference (Set'Of a) (Set'Of b) = Set'Of (Map.difference a b)
a \\ b = difference a b

unions :: (Foldable t, Ord a) => t (Set a) -> Set a
unions sets = List.foldl' union empty sets

map :: Ord b => (a -> b) -> Set a -> Set b
map f (Set'Of m) = Set'Of (Map.mapKeys f m)

mapMonotonic :: (a -> b) -> Set a -> Set b
mapMonotonic f (Set'Of m) = Set'Of (Map.mapKeysMonotonic f m)

cartesianProduct :: Set a -> Set b -> Set (a, b)
cartesianProduct a b = fromDistinctAscList [(x, y) | x <- toList a, y <- toList b]

disjointUnion :: Set a -> Set b -> Set (Either a b)
disjointUnion a b = fromDistinctAscList (List.map Left (toList a) ++ List.map Right (toList b))

filter :: (a -> Bool) -> Set a -> Set a
filter p (Set'Of m) = Set'Of (Map.filterWithKey (\x _ -> p x) m)

partition :: (a -> Bool) -> Set a -> (Set a, Set a)
partition p s = (filter p s, filter (not . p) s)

split :: Ord a => a -> Set a -> (Set a, Set a)
split x (Set'Of m) = case Map.split x m of (below, above) -> (Set'Of below, Set'Of above)

splitMember :: Ord a => a -> Set a -> (Set a, Bool, Set a)
splitMember x s = case split x s of (below, above) -> (below, member x s, above)

splitRoot :: Set a -> [Set a]
splitRoot (Set'Of m) = List.map Set'Of (Map.splitRoot m)

take, drop :: Int -> Set a -> Set a
take n (Set'Of m) = Set'Of (Map.take n m)
drop n (Set'Of m) = Set'Of (Map.drop n m)

splitAt :: Int -> Set a -> (Set a, Set a)
splitAt n s = (take n s, drop n s)

takeWhileAntitone, dropWhileAntitone :: (a -> Bool) -> Set a -> Set a
takeWhileAntitone p (Set'Of m) = Set'Of (Map.takeWhileAntitone p m)
dropWhileAntitone p (Set'Of m) = Set'Of (Map.dropWhileAntitone p m)

spanAntitone :: (a -> Bool) -> Set a -> (Set a, Set a)
spanAntitone p s = (takeWhileAntitone p s, dropWhileAntitone p s)

foldr, foldr', fold :: (a -> b -> b) -> b -> Set a -> b
foldr f z s = List.foldr f z (toList s)
foldr' f z s = List.foldl' (flip f) z (toDescList s)
fold f z s = foldr f z s

foldl, foldl' :: (b -> a -> b) -> b -> Set a -> b
foldl f z s = List.foldl f z (toList s)
foldl' f z s = List.foldl' f z (toList s)

toList, toAscList, toDescList, elems :: Set a -> [a]
toList (Set'Of m) = Map.keys m
toAscList s = toList s
toDescList (Set'Of m) = List.map fst (Map.toDescList m)
elems s = toList s

instance Eq a => Eq (Set a) where
  a == b = size a == size b && toList a == toList b

instance Ord a => Ord (Set a) where
  compare a b = compare (toList a) (toList b)

instance Show a => Show (Set a) where
  showsPrec d s = showParen (d > 10) (showString "fromList " . shows (toList s))

instance (Ord a, Read a) => Read (Set a) where
  readsPrec d = readParen (d > 10) (\text -> [(fromList xs, t) | ("fromList", s) <- lex text, (xs, t) <- reads s])

instance Ord a => Semigroup (Set a) where
  (<>) = union

instance Ord a => Monoid (Set a) where
  mempty = empty

instance Foldable Set where
  foldr = foldr
  toList = toList
  length = size
  null = null
  minimum = findMin
  maximum = findMax

instance NFData a => NFData (Set a) where
  rnf s = rnf (toList s)
