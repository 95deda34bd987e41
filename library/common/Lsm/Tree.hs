-- The weight-balanced trees under Data.Map and Data.Set.
-- A tree's weight is its size plus one. Neither child weighs more than three times the other.
module Lsm.Tree where

import Lsm.Base (Map (..))

{-# INLINE size #-}
size :: Map k a -> Int
size tree = case tree of { Map'Tip -> 0; Map'Bin n _ _ _ _ -> n }

-- For children that are in balance.
node :: k -> a -> Map k a -> Map k a -> Map k a
node k v l r = Map'Bin (size l + size r + 1) k v l r

-- Of two sizes.
{-# INLINE outweighs #-}
outweighs :: Int -> Int -> Bool
outweighs a b = a > 3 * b + 2

-- For children that one rotation can bring into balance. Few need one, so this is short enough to be compiled in line.
balance :: k -> a -> Map k a -> Map k a -> Map k a
balance k v !l !r = case size l of
  !left -> case size r of
    !right | right `outweighs` left -> rotateLeft k v l r
           | left `outweighs` right -> rotateRight k v l r
           | otherwise -> Map'Bin (left + right + 1) k v l r

rotateLeft, rotateRight :: k -> a -> Map k a -> Map k a -> Map k a
rotateLeft k v l (Map'Bin _ rk rv inner outer)
  | light inner outer = node rk rv (node k v l inner) outer
  | Map'Bin _ ik iv a b <- inner = node ik iv (node k v l a) (node rk rv b outer)
rotateRight k v (Map'Bin _ lk lv outer inner) r
  | light inner outer = node lk lv outer (node k v inner r)
  | Map'Bin _ ik iv a b <- inner = node ik iv (node lk lv outer a) (node k v b r)

{-# INLINE light #-}
light :: Map k a -> Map k a -> Bool
light inner outer = size inner <= 2 * size outer

-- For children of any size.
link :: k -> a -> Map k a -> Map k a -> Map k a
link k v l r = case size r of
  !right -> case size l of
    !left | right `outweighs` left, Map'Bin _ rk rv a b <- r -> balance rk rv (link k v l a) b
          | left `outweighs` right, Map'Bin _ lk lv a b <- l -> balance lk lv a (link k v b r)
          | otherwise -> Map'Bin (left + right + 1) k v l r

-- Puts in an entry whose key is below all the others, or above.
insertMin, insertMax :: k -> a -> Map k a -> Map k a
insertMin key value Map'Tip = Map'Bin 1 key value Map'Tip Map'Tip
insertMin key value (Map'Bin _ k v l r) = balance k v (insertMin key value l) r

insertMax key value Map'Tip = Map'Bin 1 key value Map'Tip Map'Tip
insertMax key value (Map'Bin _ k v l r) = balance k v l (insertMax key value r)

-- Every key of l is below every key of r.
glue :: Map k a -> Map k a -> Map k a
glue l r = case lookupMin r of { Nothing -> l; Just (k, v) -> link k v l (deleteMin r) }

-- Puts in this very key. Its value comes in a `Just`, so that the function can choose whether to evaluate it.
store :: Ord k => (Maybe a -> Maybe a) -> k -> Map k a -> Map k a
store f key Map'Tip = case f Nothing of Just value -> Map'Bin 1 key value Map'Tip Map'Tip
store f key (Map'Bin n k v l r) = case compare key k of
  LT -> balance k v (store f key l) r
  GT -> balance k v l (store f key r)
  EQ -> case f (Just v) of Just value -> Map'Bin n key value l r

lookupMin, lookupMax :: Map k a -> Maybe (k, a)
lookupMin Map'Tip = Nothing
lookupMin (Map'Bin _ k v Map'Tip _) = Just (k, v)
lookupMin (Map'Bin _ _ _ l _) = lookupMin l

lookupMax Map'Tip = Nothing
lookupMax (Map'Bin _ k v _ Map'Tip) = Just (k, v)
lookupMax (Map'Bin _ _ _ _ r) = lookupMax r

deleteMin, deleteMax :: Map k a -> Map k a
deleteMin Map'Tip = Map'Tip
deleteMin (Map'Bin _ _ _ Map'Tip r) = r
deleteMin (Map'Bin _ k v l r) = balance k v (deleteMin l) r

deleteMax Map'Tip = Map'Tip
deleteMax (Map'Bin _ _ _ l Map'Tip) = l
deleteMax (Map'Bin _ k v l r) = balance k v l (deleteMax r)

splitLookup :: Ord k => k -> Map k a -> (Map k a, Maybe a, Map k a)
splitLookup _ Map'Tip = (Map'Tip, Nothing, Map'Tip)
splitLookup key (Map'Bin _ k v l r) = case compare key k of
  LT -> case splitLookup key l of (below, found, above) -> let !rest = link k v above r in (below, found, rest)
  GT -> case splitLookup key r of (below, found, above) -> let !rest = link k v l below in (rest, found, above)
  EQ -> (l, Just v, r)

-- `both` decides on the common keys, and the others on the parts that only one tree has.
merge :: Ord k => (Map k a -> Map k c) -> (Map k b -> Map k c) -> (k -> a -> b -> Maybe c) -> Map k a -> Map k b
  -> Map k c
merge onlyLeft onlyRight both first second = go first second
  where
    go Map'Tip b = onlyRight b
    go a Map'Tip = onlyLeft a
    go (Map'Bin _ k v l r) b = case splitLookup k b of
      (below, found, above) -> linkMaybe k (kept k v found) (go l below) (go r above)
    kept k v Nothing =
      case onlyLeft (Map'Bin 1 k v Map'Tip Map'Tip) of { Map'Tip -> Nothing; Map'Bin _ _ w _ _ -> Just w }
    kept k v (Just w) = both k v w

none :: Map k a -> Map k b
none _ = Map'Tip

linkMaybe :: k -> Maybe a -> Map k a -> Map k a -> Map k a
linkMaybe k value l r = maybe (glue l r) (\v -> link k v l r) value

-- The balanced tree of a list whose keys ascend, in linear time.
fromAscending :: [(k, a)] -> Map k a
fromAscending pairs = fst (build (length pairs) pairs)
  where
    build 0 rest = (Map'Tip, rest)
    build n rest = case build (n `quot` 2) rest of
      (l, (k, v) : later) -> case build (n - n `quot` 2 - 1) later of
        (r, left) -> let !tree = Map'Bin n k v l r in (tree, left)

-- Makes one entry of each run of equal keys. `combine` takes the later value first, and gives a `Just`.
joinRuns :: Eq k => (k -> a -> a -> Maybe a) -> [(k, a)] -> [(k, a)]
joinRuns combine ((k, v) : (j, w) : rest) | k == j, Just joined <- combine j w v = joinRuns combine ((j, joined) : rest)
joinRuns combine (entry : rest) = entry : joinRuns combine rest
joinRuns _ [] = []

evaluated :: Maybe a -> Maybe a
evaluated m = maybe Nothing (\ !v -> Just v) m

withValuesEvaluated :: Map k a -> Map k a
withValuesEvaluated tree = go tree `seq` tree
  where
    go Map'Tip = ()
    go (Map'Bin _ _ v l r) = go l `seq` v `seq` go r
