-- Data.Map with each value evaluated before it is stored. The two modules share one type.
module Data.Map.Strict (module Data.Map, module Data.Map.Strict) where

import Prelude hiding (drop, filter, foldl, foldr, lookup, map, null, splitAt, take)
import Data.Map
import qualified Data.Map as Lazy
import qualified Lsm.Foldable as List
import Lsm.Base (Set)
import Lsm.Tree (evaluated, joinRuns, merge, none, store, withValuesEvaluated)

singleton :: k -> a -> Map k a
singleton k !v = Lazy.singleton k v

insert :: Ord k => k -> a -> Map k a -> Map k a
insert k !v m = Lazy.insert k v m

insertWith :: Ord k => (a -> a -> a) -> k -> a -> Map k a -> Map k a
insertWith f k new m = store (\found -> Just $! case found of { Nothing -> new; Just old -> f new old }) k m

insertWithKey :: Ord k => (k -> a -> a -> a) -> k -> a -> Map k a -> Map k a
insertWithKey f k new m = insertWith (f k) k new m

adjust :: Ord k => (a -> a) -> k -> Map k a -> Map k a
adjust f k m = Lazy.update (\v -> Just $! f v) k m

update :: Ord k => (a -> Maybe a) -> k -> Map k a -> Map k a
update f k m = Lazy.update (\v -> evaluated (f v)) k m

alter :: Ord k => (Maybe a -> Maybe a) -> k -> Map k a -> Map k a
alter f k m = Lazy.alter (\found -> evaluated (f found)) k m

alterF :: (Ord k, Functor f) => (Maybe a -> f (Maybe a)) -> k -> Map k a -> f (Map k a)
alterF f k m = fmap (\new -> alter (\_ -> new) k m) (f (lookup k m))

adjustWithKey :: Ord k => (k -> a -> a) -> k -> Map k a -> Map k a
adjustWithKey f k m = adjust (f k) k m

updateWithKey :: Ord k => (k -> a -> Maybe a) -> k -> Map k a -> Map k a
updateWithKey f k m = update (f k) k m

insertLookupWithKey :: Ord k => (k -> a -> a -> a) -> k -> a -> Map k a -> (Maybe a, Map k a)
insertLookupWithKey f k new m = let !changed = insertWithKey f k new m in (lookup k m, changed)

updateLookupWithKey :: Ord k => (k -> a -> Maybe a) -> k -> Map k a -> (Maybe a, Map k a)
updateLookupWithKey f k m = Lazy.updateLookupWithKey (\j v -> evaluated (f j v)) k m

updateAt :: HasCallStack => (k -> a -> Maybe a) -> Int -> Map k a -> Map k a
updateAt f position m = Lazy.updateAt (\k v -> evaluated (f k v)) position m

updateMin, updateMax :: (a -> Maybe a) -> Map k a -> Map k a
updateMin f m = updateMinWithKey (\_ -> f) m
updateMax f m = updateMaxWithKey (\_ -> f) m

updateMinWithKey, updateMaxWithKey :: (k -> a -> Maybe a) -> Map k a -> Map k a
updateMinWithKey f m = Lazy.updateMinWithKey (\k v -> evaluated (f k v)) m
updateMaxWithKey f m = Lazy.updateMaxWithKey (\k v -> evaluated (f k v)) m

fromList :: Ord k => [(k, a)] -> Map k a
fromList pairs = List.foldl' (\m (k, v) -> insert k v m) empty pairs

fromListWith :: Ord k => (a -> a -> a) -> [(k, a)] -> Map k a
fromListWith f pairs = List.foldl' (\m (k, v) -> insertWith f k v m) empty pairs

fromListWithKey :: Ord k => (k -> a -> a -> a) -> [(k, a)] -> Map k a
fromListWithKey f pairs = List.foldl' (\m (k, v) -> insertWithKey f k v m) empty pairs

fromAscList, fromDescList :: Eq k => [(k, a)] -> Map k a
fromAscList pairs = fromAscListWith const pairs
fromDescList pairs = fromDescListWith const pairs

fromDistinctAscList, fromDistinctDescList :: [(k, a)] -> Map k a
fromDistinctAscList pairs = withValuesEvaluated (Lazy.fromDistinctAscList pairs)
fromDistinctDescList pairs = withValuesEvaluated (Lazy.fromDistinctDescList pairs)

fromAscListWith, fromDescListWith :: Eq k => (a -> a -> a) -> [(k, a)] -> Map k a
fromAscListWith f pairs = fromAscListWithKey (\_ -> f) pairs
fromDescListWith f pairs = fromDescListWithKey (\_ -> f) pairs

fromAscListWithKey, fromDescListWithKey :: Eq k => (k -> a -> a -> a) -> [(k, a)] -> Map k a
fromAscListWithKey f pairs = fromDistinctAscList (joinRuns (\k v w -> Just $! f k v w) pairs)
fromDescListWithKey f pairs = fromDistinctDescList (joinRuns (\k v w -> Just $! f k v w) pairs)

fromSet :: (k -> a) -> Set k -> Map k a
fromSet f set = withValuesEvaluated (Lazy.fromSet f set)

unionWith :: Ord k => (a -> a -> a) -> Map k a -> Map k a -> Map k a
unionWith f a b = unionWithKey (\_ -> f) a b

unionWithKey :: Ord k => (k -> a -> a -> a) -> Map k a -> Map k a -> Map k a
unionWithKey f a b = merge id id (\k v w -> Just $! f k v w) a b

unionsWith :: (Foldable t, Ord k) => (a -> a -> a) -> t (Map k a) -> Map k a
unionsWith f ms = List.foldl' (unionWith f) empty ms

intersectionWith :: Ord k => (a -> b -> c) -> Map k a -> Map k b -> Map k c
intersectionWith f a b = merge none none (\_ v w -> Just $! f v w) a b

intersectionWithKey :: Ord k => (k -> a -> b -> c) -> Map k a -> Map k b -> Map k c
intersectionWithKey f a b = merge none none (\k v w -> Just $! f k v w) a b

differenceWith :: Ord k => (a -> b -> Maybe a) -> Map k a -> Map k b -> Map k a
differenceWith f a b = differenceWithKey (\_ -> f) a b

differenceWithKey :: Ord k => (k -> a -> b -> Maybe a) -> Map k a -> Map k b -> Map k a
differenceWithKey f a b = merge id none (\k v w -> evaluated (f k v w)) a b

mergeWithKey :: Ord k => (k -> a -> b -> Maybe c) -> (Map k a -> Map k c) -> (Map k b -> Map k c) -> Map k a
  -> Map k b -> Map k c
mergeWithKey both onlyLeft onlyRight a b = Lazy.mergeWithKey (\k v w -> evaluated (both k v w)) onlyLeft onlyRight a b

map :: (a -> b) -> Map k a -> Map k b
map f m = mapWithKey (\_ v -> f v) m

mapWithKey :: (k -> a -> b) -> Map k a -> Map k b
mapWithKey f m = withValuesEvaluated (Lazy.mapWithKey f m)

mapMaybe :: (a -> Maybe b) -> Map k a -> Map k b
mapMaybe f m = Lazy.mapMaybe (\v -> evaluated (f v)) m

mapMaybeWithKey :: (k -> a -> Maybe b) -> Map k a -> Map k b
mapMaybeWithKey f m = Lazy.mapMaybeWithKey (\k v -> evaluated (f k v)) m

mapKeysWith :: Ord j => (a -> a -> a) -> (k -> j) -> Map k a -> Map j a
mapKeysWith combine f m = fromListWith combine [(f k, v) | (k, v) <- toList m]

mapEither :: (a -> Either b c) -> Map k a -> (Map k b, Map k c)
mapEither f m = mapEitherWithKey (\_ -> f) m

mapEitherWithKey :: (k -> a -> Either b c) -> Map k a -> (Map k b, Map k c)
mapEitherWithKey f m = Lazy.mapEitherWithKey (\k v -> either (Left $!) (Right $!) (f k v)) m

mapAccum :: (s -> a -> (s, b)) -> s -> Map k a -> (s, Map k b)
mapAccum f s m = mapAccumWithKey (\t _ -> f t) s m

mapAccumWithKey, mapAccumRWithKey :: (s -> k -> a -> (s, b)) -> s -> Map k a -> (s, Map k b)
mapAccumWithKey f s m = case Lazy.mapAccumWithKey f s m of (final, new) -> (,) final $! withValuesEvaluated new
mapAccumRWithKey f s m = case Lazy.mapAccumRWithKey f s m of (final, new) -> (,) final $! withValuesEvaluated new

traverseWithKey :: Applicative t => (k -> a -> t b) -> Map k a -> t (Map k b)
traverseWithKey f m = fmap withValuesEvaluated (Lazy.traverseWithKey f m)

traverseMaybeWithKey :: Applicative t => (k -> a -> t (Maybe b)) -> Map k a -> t (Map k b)
traverseMaybeWithKey f m = fmap withValuesEvaluated (Lazy.traverseMaybeWithKey f m)
