-- Finite maps with ordered keys and lazy values. Import it qualified.
module Data.Map (module Data.Map, Map, size, lookupMin, lookupMax, deleteMin, deleteMax, splitLookup) where

import Prelude hiding (drop, filter, foldl, foldr, lookup, map, null, splitAt, take)
import qualified Lsm.Foldable as List
import Lsm.Base (Map (..), NFData (..), Set (..), entries, whereOrdered, whereShown)
import qualified Lsm.List as List (drop)
import Lsm.Tree

infixl 9 !, !?, \\

-- Building

empty :: Map k a
empty = Map'Tip

singleton :: k -> a -> Map k a
singleton k v = Map'Bin 1 k v Map'Tip Map'Tip

fromList :: Ord k => [(k, a)] -> Map k a
fromList pairs = List.foldl' (\m (k, v) -> insert k v m) empty pairs

fromListWith :: Ord k => (a -> a -> a) -> [(k, a)] -> Map k a
fromListWith f pairs = List.foldl' (\m (k, v) -> insertWith f k v m) empty pairs

fromListWithKey :: Ord k => (k -> a -> a -> a) -> [(k, a)] -> Map k a
fromListWithKey f pairs = List.foldl' (\m (k, v) -> insertWithKey f k v m) empty pairs

-- These take linear time. Untyped, they give a valid map even if the keys are not in order.
fromAscList, fromDescList :: Eq k => [(k, a)] -> Map k a
fromAscList pairs = fromAscListWith const pairs
fromDescList pairs = fromDescListWith const pairs

fromDistinctAscList, fromDistinctDescList :: [(k, a)] -> Map k a
fromDistinctAscList pairs = let m = fromAscending pairs in whereOrdered m (if valid m then m else fromList pairs)
fromDistinctDescList pairs = fromDistinctAscList (reverse pairs)

fromAscListWith, fromDescListWith :: Eq k => (a -> a -> a) -> [(k, a)] -> Map k a
fromAscListWith f pairs = fromAscListWithKey (\_ -> f) pairs
fromDescListWith f pairs = fromDescListWithKey (\_ -> f) pairs

fromAscListWithKey, fromDescListWithKey :: Eq k => (k -> a -> a -> a) -> [(k, a)] -> Map k a
fromAscListWithKey f pairs = fromDistinctAscList (joinRuns (\k v w -> Just (f k v w)) pairs)
fromDescListWithKey f pairs = fromDistinctDescList (joinRuns (\k v w -> Just (f k v w)) pairs)

fromSet :: (k -> a) -> Set k -> Map k a
fromSet f (Set'Of tree) = mapWithKey (\k _ -> f k) tree

-- Asking

null :: Map k a -> Bool
null m = size m == 0

lookup :: Ord k => k -> Map k a -> Maybe a
lookup _ Map'Tip = Nothing
lookup key (Map'Bin _ k v l r) = case compare key k of { LT -> lookup key l; GT -> lookup key r; EQ -> Just v }

member, notMember :: Ord k => k -> Map k a -> Bool
member key m = case lookup key m of { Nothing -> False; Just _ -> True }
notMember key m = not (member key m)

findWithDefault :: Ord k => a -> k -> Map k a -> a
findWithDefault fallback key m = case lookup key m of { Nothing -> fallback; Just v -> v }

(!) :: HasCallStack => Ord k => Map k a -> k -> a
m ! key = case lookup key m of
  Just v -> v
  Nothing -> error (whereShown key "Map.!: given key is not an element in the map" ("Map.!: no key " ++ show key))

(!?) :: Ord k => Map k a -> k -> Maybe a
m !? key = lookup key m

lookupLT, lookupLE, lookupGT, lookupGE :: Ord k => k -> Map k a -> Maybe (k, a)
lookupLT key m = lookupMax (takeWhileAntitone (< key) m)
lookupLE key m = lookupMax (takeWhileAntitone (<= key) m)
lookupGT key m = lookupMin (dropWhileAntitone (<= key) m)
lookupGE key m = lookupMin (dropWhileAntitone (< key) m)

findMin :: HasCallStack => Map k a -> (k, a)
findMin m = maybe (error "findMin: there are no elements") id (lookupMin m)

findMax :: HasCallStack => Map k a -> (k, a)
findMax m = maybe (error "findMax: there are no elements") id (lookupMax m)

elemAt :: HasCallStack => Int -> Map k a -> (k, a)
elemAt position m = go position m
  where
    go _ Map'Tip = error ("elemAt: index " ++ show position ++ " is out of range")
    go n (Map'Bin _ k v l r) = case compare n (size l) of { LT -> go n l; GT -> go (n - size l - 1) r; EQ -> (k, v) }

lookupIndex :: Ord k => k -> Map k a -> Maybe Int
lookupIndex key m = go 0 m
  where
    go _ Map'Tip = Nothing
    go !n (Map'Bin _ k _ l r) =
      case compare key k of { LT -> go n l; GT -> go (n + size l + 1) r; EQ -> Just (n + size l) }

findIndex :: HasCallStack => Ord k => k -> Map k a -> Int
findIndex key m =
  maybe (error (whereShown key "findIndex: no such key" ("findIndex: no key " ++ show key))) id (lookupIndex key m)

isSubmapOf, isProperSubmapOf :: (Ord k, Eq a) => Map k a -> Map k a -> Bool
isSubmapOf a b = isSubmapOfBy (==) a b
isProperSubmapOf a b = isProperSubmapOfBy (==) a b

isSubmapOfBy, isProperSubmapOfBy :: Ord k => (a -> b -> Bool) -> Map k a -> Map k b -> Bool
isSubmapOfBy f a b = size a <= size b && all (\(k, v) -> maybe False (f v) (lookup k b)) (toList a)
isProperSubmapOfBy f a b = size a < size b && isSubmapOfBy f a b

disjoint :: Ord k => Map k a -> Map k b -> Bool
disjoint a b = if size a > size b then disjoint b a else all (`notMember` b) (keys a)

-- Whether the keys ascend, which a false promise to `mapKeysMonotonic` breaks.
valid :: Ord k => Map k a -> Bool
valid m = and (zipWith (<) (keys m) (List.drop 1 (keys m)))

-- Changing one key

insert :: Ord k => k -> a -> Map k a -> Map k a
insert key value Map'Tip = singleton key value
insert key value (Map'Bin n k v l r) = case compare key k of
  LT -> balance k v (insert key value l) r
  GT -> balance k v l (insert key value r)
  EQ -> Map'Bin n key value l r

insertWith :: Ord k => (a -> a -> a) -> k -> a -> Map k a -> Map k a
insertWith f key new m = store (\found -> case found of { Nothing -> Just new; Just old -> Just (f new old) }) key m

insertWithKey :: Ord k => (k -> a -> a -> a) -> k -> a -> Map k a -> Map k a
insertWithKey f key new m = insertWith (f key) key new m

delete :: Ord k => k -> Map k a -> Map k a
delete key m = alter (\_ -> Nothing) key m

adjust :: Ord k => (a -> a) -> k -> Map k a -> Map k a
adjust f key m = update (\v -> Just (f v)) key m

update :: Ord k => (a -> Maybe a) -> k -> Map k a -> Map k a
update f key m = alter (maybe Nothing f) key m

alter :: Ord k => (Maybe a -> Maybe a) -> k -> Map k a -> Map k a
alter f key Map'Tip = maybe Map'Tip (singleton key) (f Nothing)
alter f key (Map'Bin n k v l r) = case compare key k of
  LT -> balance k v (alter f key l) r
  GT -> balance k v l (alter f key r)
  EQ -> maybe (glue l r) (\new -> Map'Bin n k new l r) (f (Just v))

alterF :: (Ord k, Functor f) => (Maybe a -> f (Maybe a)) -> k -> Map k a -> f (Map k a)
alterF f key m = fmap (\new -> alter (\_ -> new) key m) (f (lookup key m))

adjustWithKey :: Ord k => (k -> a -> a) -> k -> Map k a -> Map k a
adjustWithKey f key m = adjust (f key) key m

updateWithKey :: Ord k => (k -> a -> Maybe a) -> k -> Map k a -> Map k a
updateWithKey f key m = update (f key) key m

insertLookupWithKey :: Ord k => (k -> a -> a -> a) -> k -> a -> Map k a -> (Maybe a, Map k a)
insertLookupWithKey f key new m = let !changed = insertWithKey f key new m in (lookup key m, changed)

-- Gives the new value, or the old one if it is deleted.
updateLookupWithKey :: Ord k => (k -> a -> Maybe a) -> k -> Map k a -> (Maybe a, Map k a)
updateLookupWithKey f key m = (maybe (lookup key m) Just (lookup key changed), changed)
  where !changed = updateWithKey f key m

updateAt :: HasCallStack => (k -> a -> Maybe a) -> Int -> Map k a -> Map k a
updateAt f position m = elemAt position m `seq` go position m
  where
    go n (Map'Bin count k v l r) = case compare n (size l) of
      LT -> balance k v (go n l) r
      GT -> balance k v l (go (n - size l - 1) r)
      EQ -> maybe (glue l r) (\new -> Map'Bin count k new l r) (f k v)

deleteAt :: HasCallStack => Int -> Map k a -> Map k a
deleteAt position m = updateAt (\_ _ -> Nothing) position m

updateMin, updateMax :: (a -> Maybe a) -> Map k a -> Map k a
updateMin f m = updateMinWithKey (\_ -> f) m
updateMax f m = updateMaxWithKey (\_ -> f) m

updateMinWithKey, updateMaxWithKey :: (k -> a -> Maybe a) -> Map k a -> Map k a
updateMinWithKey f m = if null m then m else updateAt f 0 m
updateMaxWithKey f m = if null m then m else updateAt f (size m - 1) m

minViewWithKey, maxViewWithKey :: Map k a -> Maybe ((k, a), Map k a)
minViewWithKey m = fmap (\entry -> (entry, deleteMin m)) (lookupMin m)
maxViewWithKey m = fmap (\entry -> (entry, deleteMax m)) (lookupMax m)

minView, maxView :: Map k a -> Maybe (a, Map k a)
minView m = fmap (\(_, v) -> (v, deleteMin m)) (lookupMin m)
maxView m = fmap (\(_, v) -> (v, deleteMax m)) (lookupMax m)

deleteFindMin :: HasCallStack => Map k a -> ((k, a), Map k a)
deleteFindMin m = (findMin m, deleteMin m)

deleteFindMax :: HasCallStack => Map k a -> ((k, a), Map k a)
deleteFindMax m = (findMax m, deleteMax m)

-- Combining. Where both maps have a key, the first one's value wins.

union :: Ord k => Map k a -> Map k a -> Map k a
union a b = merge id id (\_ v _ -> Just v) a b

intersection, difference, (\\) :: Ord k => Map k a -> Map k b -> Map k a
intersection a b = merge none none (\_ v _ -> Just v) a b
difference a b = merge id none (\_ _ _ -> Nothing) a b
a \\ b = difference a b

unionWith :: Ord k => (a -> a -> a) -> Map k a -> Map k a -> Map k a
unionWith f a b = unionWithKey (\_ -> f) a b

unionWithKey :: Ord k => (k -> a -> a -> a) -> Map k a -> Map k a -> Map k a
unionWithKey f a b = merge id id (\k v w -> Just (f k v w)) a b

unions :: (Foldable t, Ord k) => t (Map k a) -> Map k a
unions ms = List.foldl' union empty ms

unionsWith :: (Foldable t, Ord k) => (a -> a -> a) -> t (Map k a) -> Map k a
unionsWith f ms = List.foldl' (unionWith f) empty ms

intersectionWith :: Ord k => (a -> b -> c) -> Map k a -> Map k b -> Map k c
intersectionWith f a b = merge none none (\_ v w -> Just (f v w)) a b

differenceWith :: Ord k => (a -> b -> Maybe a) -> Map k a -> Map k b -> Map k a
differenceWith f a b = merge id none (\_ -> f) a b

intersectionWithKey :: Ord k => (k -> a -> b -> c) -> Map k a -> Map k b -> Map k c
intersectionWithKey f a b = merge none none (\k v w -> Just (f k v w)) a b

differenceWithKey :: Ord k => (k -> a -> b -> Maybe a) -> Map k a -> Map k b -> Map k a
differenceWithKey f a b = merge id none f a b

mergeWithKey :: Ord k => (k -> a -> b -> Maybe c) -> (Map k a -> Map k c) -> (Map k b -> Map k c) -> Map k a
  -> Map k b -> Map k c
mergeWithKey both onlyLeft onlyRight a b = merge onlyLeft onlyRight both a b

compose :: Ord b => Map b c -> Map a b -> Map a c
compose second first = mapMaybe (second !?) first

restrictKeys, withoutKeys :: Ord k => Map k a -> Set k -> Map k a
restrictKeys m (Set'Of tree) = intersection m tree
withoutKeys m (Set'Of tree) = difference m tree

-- Mapping and filtering

map :: (a -> b) -> Map k a -> Map k b
map f m = mapWithKey (\_ v -> f v) m

mapWithKey :: (k -> a -> b) -> Map k a -> Map k b
mapWithKey _ Map'Tip = Map'Tip
mapWithKey f (Map'Bin n k v l r) = Map'Bin n k (f k v) (mapWithKey f l) (mapWithKey f r)

mapKeys :: Ord j => (k -> j) -> Map k a -> Map j a
mapKeys f m = fromList [(f k, v) | (k, v) <- toList m]

mapKeysWith :: Ord j => (a -> a -> a) -> (k -> j) -> Map k a -> Map j a
mapKeysWith combine f m = fromListWith combine [(f k, v) | (k, v) <- toList m]

-- The function must keep the order of the keys.
mapKeysMonotonic :: (k -> j) -> Map k a -> Map j a
mapKeysMonotonic _ Map'Tip = Map'Tip
mapKeysMonotonic f (Map'Bin n k v l r) = Map'Bin n (f k) v (mapKeysMonotonic f l) (mapKeysMonotonic f r)

mapAccum :: (s -> a -> (s, b)) -> s -> Map k a -> (s, Map k b)
mapAccum f s m = mapAccumWithKey (\t _ -> f t) s m

mapAccumWithKey, mapAccumRWithKey :: (s -> k -> a -> (s, b)) -> s -> Map k a -> (s, Map k b)
mapAccumWithKey _ s Map'Tip = (s, Map'Tip)
mapAccumWithKey f s (Map'Bin n k v l r) = (final, Map'Bin n k v' l' r')
  where { (before, l') = mapAccumWithKey f s l; (after, v') = f before k v; (final, r') = mapAccumWithKey f after r }

mapAccumRWithKey _ s Map'Tip = (s, Map'Tip)
mapAccumRWithKey f s (Map'Bin n k v l r) = (final, Map'Bin n k v' l' r')
  where { (before, r') = mapAccumRWithKey f s r; (after, v') = f before k v; (final, l') = mapAccumRWithKey f after l }

traverseWithKey :: Applicative t => (k -> a -> t b) -> Map k a -> t (Map k b)
traverseWithKey f m = sequenceA (mapWithKey f m)

traverseMaybeWithKey :: Applicative t => (k -> a -> t (Maybe b)) -> Map k a -> t (Map k b)
traverseMaybeWithKey f m = fmap (mapMaybe id) (traverseWithKey f m)

mapEither :: (a -> Either b c) -> Map k a -> (Map k b, Map k c)
mapEither f m = mapEitherWithKey (\_ -> f) m

mapEitherWithKey :: (k -> a -> Either b c) -> Map k a -> (Map k b, Map k c)
mapEitherWithKey f m = (lefts, rights)
  where
    sides = mapWithKey f m
    !lefts = mapMaybe (either Just (\_ -> Nothing)) sides
    !rights = mapMaybe (either (\_ -> Nothing) Just) sides

mapMaybe :: (a -> Maybe b) -> Map k a -> Map k b
mapMaybe f m = mapMaybeWithKey (\_ v -> f v) m

mapMaybeWithKey :: (k -> a -> Maybe b) -> Map k a -> Map k b
mapMaybeWithKey _ Map'Tip = Map'Tip
mapMaybeWithKey f (Map'Bin _ k v l r) = linkMaybe k (f k v) (mapMaybeWithKey f l) (mapMaybeWithKey f r)

filter :: (a -> Bool) -> Map k a -> Map k a
filter p m = filterWithKey (\_ v -> p v) m

filterWithKey :: (k -> a -> Bool) -> Map k a -> Map k a
filterWithKey p m = mapMaybeWithKey (\k v -> if p k v then Just v else Nothing) m

partition :: (a -> Bool) -> Map k a -> (Map k a, Map k a)
partition p m = partitionWithKey (\_ v -> p v) m

partitionWithKey :: (k -> a -> Bool) -> Map k a -> (Map k a, Map k a)
partitionWithKey p m = (filterWithKey p m, filterWithKey (\k v -> not (p k v)) m)

split :: Ord k => k -> Map k a -> (Map k a, Map k a)
split key m = case splitLookup key m of (below, _, above) -> (below, above)

-- The test must hold for all keys up to some point, and for none after it.
takeWhileAntitone, dropWhileAntitone :: (k -> Bool) -> Map k a -> Map k a
takeWhileAntitone _ Map'Tip = Map'Tip
takeWhileAntitone p (Map'Bin _ k v l r) = if p k then link k v l (takeWhileAntitone p r) else takeWhileAntitone p l

dropWhileAntitone _ Map'Tip = Map'Tip
dropWhileAntitone p (Map'Bin _ k v l r) = if p k then dropWhileAntitone p r else link k v (dropWhileAntitone p l) r

spanAntitone :: (k -> Bool) -> Map k a -> (Map k a, Map k a)
spanAntitone p m = (takeWhileAntitone p m, dropWhileAntitone p m)

take, drop :: Int -> Map k a -> Map k a
take _ Map'Tip = Map'Tip
take n (Map'Bin _ k v l r) = if n <= size l then take n l else link k v l (take (n - size l - 1) r)

drop _ Map'Tip = Map'Tip
drop n (Map'Bin _ k v l r) = if n <= size l then link k v (drop n l) r else drop (n - size l - 1) r

splitAt :: Int -> Map k a -> (Map k a, Map k a)
splitAt n m = (take n m, drop n m)

splitRoot :: Map k a -> [Map k a]
splitRoot Map'Tip = []
splitRoot (Map'Bin _ k v l r) = [l, singleton k v, r]

-- Folding, in ascending order of the keys

foldr, foldr' :: (a -> b -> b) -> b -> Map k a -> b
foldr f z m = foldrWithKey (\_ -> f) z m
foldr' f z m = List.foldl' (\acc (_, v) -> f v acc) z (toDescList m)

foldl, foldl' :: (b -> a -> b) -> b -> Map k a -> b
foldl f z m = foldlWithKey (\acc _ v -> f acc v) z m
foldl' f z m = foldlWithKey' (\acc _ v -> f acc v) z m

foldrWithKey :: (k -> a -> b -> b) -> b -> Map k a -> b
foldrWithKey _ z Map'Tip = z
foldrWithKey f z (Map'Bin _ k v l r) = foldrWithKey f (f k v (foldrWithKey f z r)) l

foldrWithKey' :: (k -> a -> b -> b) -> b -> Map k a -> b
foldrWithKey' f z m = List.foldl' (\acc (k, v) -> f k v acc) z (toDescList m)

foldMapWithKey :: Monoid m => (k -> a -> m) -> Map k a -> m
foldMapWithKey f m = foldrWithKey (\k v rest -> f k v <> rest) mempty m

foldlWithKey, foldlWithKey' :: (b -> k -> a -> b) -> b -> Map k a -> b
foldlWithKey _ z Map'Tip = z
foldlWithKey f z (Map'Bin _ k v l r) = foldlWithKey f (f (foldlWithKey f z l) k v) r

foldlWithKey' _ !z Map'Tip = z
foldlWithKey' f !z (Map'Bin _ k v l r) = let !acc = foldlWithKey' f z l in foldlWithKey' f (f acc k v) r

toList, toAscList, toDescList, assocs :: Map k a -> [(k, a)]
toList m = entries m []
toAscList m = toList m
toDescList m = foldlWithKey (\rest k v -> (k, v) : rest) [] m
assocs m = toList m

keys :: Map k a -> [k]
keys m = foldrWithKey (\k _ rest -> k : rest) [] m

elems :: Map k a -> [a]
elems m = foldrWithKey (\_ v rest -> v : rest) [] m

keysSet :: Map k a -> Set k
keysSet m = Set'Of (map (\_ -> ()) m)

instance (Eq k, Eq a) => Eq (Map k a) where
  a == b = size a == size b && toList a == toList b

instance (Ord k, Ord a) => Ord (Map k a) where
  compare a b = compare (toList a) (toList b)

instance (Show k, Show a) => Show (Map k a) where
  showsPrec d m = showParen (d > 10) (showString "fromList " . shows (toList m))

instance (Ord k, Read k, Read a) => Read (Map k a) where
  readsPrec d = readParen (d > 10) (\text -> [(fromList xs, t) | ("fromList", s) <- lex text, (xs, t) <- reads s])

instance Ord k => Semigroup (Map k a) where
  (<>) = union

instance Ord k => Monoid (Map k a) where
  mempty = empty

instance Functor (Map k) where
  fmap = map

instance Foldable (Map k) where
  foldr = foldr
  foldl = foldl
  foldl' = foldl'
  toList = elems
  length = size
  null = null

instance Traversable (Map k) where
  traverse _ Map'Tip = pure Map'Tip
  traverse f (Map'Bin n k v l r) = fmap (\l' v' r' -> Map'Bin n k v' l' r') (traverse f l) <*> f v <*> traverse f r

instance (NFData k, NFData a) => NFData (Map k a) where
  rnf m = rnf (toList m)
