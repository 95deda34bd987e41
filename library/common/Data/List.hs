module Data.List (module Data.List, module Lists, (++)) where

import Lsm.Foldable (toList)
import Lsm.Foldable as Lists (all, and, any, concat, concatMap, elem, foldl, foldl', foldl1, foldr, foldr1, length,
  mapAccumL, mapAccumR, maximum, minimum, notElem, null, or, product, sum)
import Lsm.List as Lists (break, cycle, drop, dropWhile, filter, head, init, iterate, last, lines, lookup, map, repeat,
  replicate, reverse, scanl, scanl1, scanr, scanr1, span, splitAt, tail, take, takeWhile, unlines, unwords, unzip,
  unzip3, words, zip, zip3, zipWith, zipWith3, (!!))
import Lsm.Number (asCount)

infix 5 \\
infixl 9 !?

uncons :: [a] -> Maybe (a, [a])
uncons [] = Nothing
uncons (x : xs) = Just (x, xs)

unsnoc :: [a] -> Maybe ([a], a)
unsnoc xs = if null xs then Nothing else Just (init xs, last xs)

singleton :: a -> [a]
singleton x = [x]

(!?) :: [a] -> Int -> Maybe a
list !? n = case drop n list of { x : _ | n >= 0 -> Just x; _ -> Nothing }

-- Rearranging

intersperse :: a -> [a] -> [a]
intersperse _ [] = []
intersperse separator (first : rest) = first : go rest
  where
    go [] = []
    go (x : xs) = separator : x : go xs

intercalate :: [a] -> [[a]] -> [a]
intercalate separator parts = concat (intersperse separator parts)

transpose :: [[a]] -> [[a]]
transpose rows = case filter (not . null) rows of
  [] -> []
  filled -> map head filled : transpose (map tail filled)

subsequences :: [a] -> [[a]]
subsequences list = [] : nonEmpty list
  where
    nonEmpty [] = []
    nonEmpty (x : xs) = [x] : concatMap (\ys -> [ys, x : ys]) (nonEmpty xs)

-- In GHC's order: for each element in turn, the arrangements that move it forward and nothing after it.
permutations :: [a] -> [[a]]
permutations list = list : go [] list
  where
    go _ [] = []
    go seen (x : xs) = concatMap (placings x xs) (permutations seen) ++ go (x : seen) xs
    placings _ _ [] = []
    placings x after front@(y : ys) = (x : front ++ after) : map (y :) (placings x after ys)

-- Folds and unfolds

foldl1' :: HasCallStack => (a -> a -> a) -> [a] -> a
foldl1' _ [] = error "foldl1': empty list"
foldl1' f (x : xs) = foldl' f x xs

scanl' :: (b -> a -> b) -> b -> [a] -> [b]
scanl' f !z list = z : case list of { [] -> []; x : xs -> scanl' f (f z x) xs }

iterate' :: (a -> a) -> a -> [a]
iterate' f x = let next = f x in next `seq` (x : iterate' f next)

unfoldr :: (s -> Maybe (a, s)) -> s -> [a]
unfoldr step s = case step s of { Nothing -> []; Just (x, next) -> x : unfoldr step next }

maximumBy :: HasCallStack => Foldable t => (a -> a -> Ordering) -> t a -> a
maximumBy order xs
  | null xs = error "maximumBy: empty list"
  | otherwise = foldl1' (\a b -> case order a b of { GT -> a; _ -> b }) (toList xs)

minimumBy :: HasCallStack => Foldable t => (a -> a -> Ordering) -> t a -> a
minimumBy order xs
  | null xs = error "minimumBy: empty list"
  | otherwise = foldl1' (\a b -> case order a b of { GT -> b; _ -> a }) (toList xs)

-- Sublists

dropWhileEnd :: (a -> Bool) -> [a] -> [a]
dropWhileEnd _ [] = []
dropWhileEnd p (x : xs) = let rest = dropWhileEnd p xs in if p x && null rest then [] else x : rest

stripPrefix :: Eq a => [a] -> [a] -> Maybe [a]
stripPrefix [] ys = Just ys
stripPrefix (x : xs) (y : ys) | x == y = stripPrefix xs ys
stripPrefix _ _ = Nothing

group :: Eq a => [a] -> [[a]]
group xs = groupBy (==) xs

groupBy :: (a -> a -> Bool) -> [a] -> [[a]]
groupBy _ [] = []
groupBy same (x : xs) = let (run, rest) = span (same x) xs in (x : run) : groupBy same rest

inits, tails :: [a] -> [[a]]
inits list = [] : zipWith (\n _ -> take n list) [1 ..] list
tails list = list : case list of { [] -> []; _ : xs -> tails xs }

isPrefixOf, isSuffixOf, isInfixOf, isSubsequenceOf :: Eq a => [a] -> [a] -> Bool
isPrefixOf [] _ = True
isPrefixOf _ [] = False
isPrefixOf (x : xs) (y : ys) = x == y && isPrefixOf xs ys

-- What is left of `ys` after as many elements as `xs` has is as long as what comes before the suffix.
isSuffixOf xs ys = case past xs ys of { Just excess | Just end <- past excess ys -> xs == end; _ -> False }
  where
    past [] rest = Just rest
    past (_ : more) rest = case rest of { [] -> Nothing; _ : later -> past more later }

isInfixOf xs ys = any (isPrefixOf xs) (tails ys)

isSubsequenceOf [] _ = True
isSubsequenceOf _ [] = False
isSubsequenceOf wanted@(x : xs) (y : ys) = isSubsequenceOf (if x == y then xs else wanted) ys

-- Searching

find :: Foldable t => (a -> Bool) -> t a -> Maybe a
find p xs = case filter p (toList xs) of { [] -> Nothing; x : _ -> Just x }

partition :: (a -> Bool) -> [a] -> ([a], [a])
partition _ [] = ([], [])
partition p (x : xs) = let (yes, no) = partition p xs in if p x then (x : yes, no) else (yes, x : no)

findIndices :: (a -> Bool) -> [a] -> [Int]
findIndices p list = go 0 list
  where
    go _ [] = []
    go !n (x : xs) = if p x then n : go (n + 1) xs else go (n + 1) xs

findIndex :: (a -> Bool) -> [a] -> Maybe Int
findIndex p xs = case findIndices p xs of { [] -> Nothing; n : _ -> Just n }

elemIndices :: Eq a => a -> [a] -> [Int]
elemIndices x xs = findIndices (x ==) xs

elemIndex :: Eq a => a -> [a] -> Maybe Int
elemIndex x xs = findIndex (x ==) xs

-- Zips

zip4 :: [a] -> [b] -> [c] -> [d] -> [(a, b, c, d)]
zip4 ws xs ys zs = zipWith4 (\w x y z -> (w, x, y, z)) ws xs ys zs

zipWith4 :: (a -> b -> c -> d -> e) -> [a] -> [b] -> [c] -> [d] -> [e]
zipWith4 f ws xs ys zs = zipWith ($) (zipWith3 f ws xs ys) zs

unzip4 :: [(a, b, c, d)] -> ([a], [b], [c], [d])
unzip4 [] = ([], [], [], [])
unzip4 ((w, x, y, z) : rest) = let (ws, xs, ys, zs) = unzip4 rest in (w : ws, x : xs, y : ys, z : zs)

zip5 :: [a] -> [b] -> [c] -> [d] -> [e] -> [(a, b, c, d, e)]
zip5 xs bs cs ds es = zipWith5 (,,,,) xs bs cs ds es

zipWith5 :: (a -> b -> c -> d -> e -> z) -> [a] -> [b] -> [c] -> [d] -> [e] -> [z]
zipWith5 join xs bs cs ds es = zipWith ($) (zipWith4 join xs bs cs ds) es

unzip5 :: [(a, b, c, d, e)] -> ([a], [b], [c], [d], [e])
unzip5 [] = ([], [], [], [], [])
unzip5 ((a, b, c, d, e) : rest) = (a : xs, b : bs, c : cs, d : ds, e : es)
  where (xs, bs, cs, ds, es) = unzip5 rest

zip6 :: [a] -> [b] -> [c] -> [d] -> [e] -> [f] -> [(a, b, c, d, e, f)]
zip6 xs bs cs ds es fs = zipWith6 (,,,,,) xs bs cs ds es fs

zipWith6 :: (a -> b -> c -> d -> e -> f -> z) -> [a] -> [b] -> [c] -> [d] -> [e] -> [f] -> [z]
zipWith6 join xs bs cs ds es fs = zipWith ($) (zipWith5 join xs bs cs ds es) fs

unzip6 :: [(a, b, c, d, e, f)] -> ([a], [b], [c], [d], [e], [f])
unzip6 [] = ([], [], [], [], [], [])
unzip6 ((a, b, c, d, e, f) : rest) = (a : xs, b : bs, c : cs, d : ds, e : es, f : fs)
  where (xs, bs, cs, ds, es, fs) = unzip6 rest

zip7 :: [a] -> [b] -> [c] -> [d] -> [e] -> [f] -> [g] -> [(a, b, c, d, e, f, g)]
zip7 xs bs cs ds es fs gs = zipWith7 (,,,,,,) xs bs cs ds es fs gs

zipWith7 :: (a -> b -> c -> d -> e -> f -> g -> z) -> [a] -> [b] -> [c] -> [d] -> [e] -> [f] -> [g] -> [z]
zipWith7 join xs bs cs ds es fs gs = zipWith ($) (zipWith6 join xs bs cs ds es fs) gs

unzip7 :: [(a, b, c, d, e, f, g)] -> ([a], [b], [c], [d], [e], [f], [g])
unzip7 [] = ([], [], [], [], [], [], [])
unzip7 ((a, b, c, d, e, f, g) : rest) = (a : xs, b : bs, c : cs, d : ds, e : es, f : fs, g : gs)
  where (xs, bs, cs, ds, es, fs, gs) = unzip7 rest

-- Lists as sets

nub :: Eq a => [a] -> [a]
nub xs = nubBy (==) xs

nubBy :: (a -> a -> Bool) -> [a] -> [a]
nubBy same list = go [] list
  where
    go _ [] = []
    go seen (x : xs) = if any (\y -> same y x) seen then go seen xs else x : go (x : seen) xs

delete :: Eq a => a -> [a] -> [a]
delete x xs = deleteBy (==) x xs

deleteBy :: (a -> a -> Bool) -> a -> [a] -> [a]
deleteBy _ _ [] = []
deleteBy same x (y : ys) = if same x y then ys else y : deleteBy same x ys

(\\), union, intersect :: Eq a => [a] -> [a] -> [a]
xs \\ ys = deleteFirstsBy (==) xs ys
union xs ys = unionBy (==) xs ys
intersect xs ys = intersectBy (==) xs ys

deleteFirstsBy, unionBy, intersectBy :: (a -> a -> Bool) -> [a] -> [a] -> [a]
deleteFirstsBy same xs ys = foldl (\rest y -> deleteBy same y rest) xs ys
unionBy same xs ys = xs ++ deleteFirstsBy same (nubBy same ys) xs
intersectBy same xs ys = if null xs || null ys then [] else filter (\x -> any (same x) ys) xs

-- Order

insert :: Ord a => a -> [a] -> [a]
insert x xs = insertBy compare x xs

insertBy :: (a -> a -> Ordering) -> a -> [a] -> [a]
insertBy _ x [] = [x]
insertBy order x list@(y : ys) = case order x y of { GT -> y : insertBy order x ys; _ -> x : list }

sort :: Ord a => [a] -> [a]
sort xs = sortBy compare xs

sortOn :: Ord b => (a -> b) -> [a] -> [a]
sortOn key xs = map snd (sortBy (\(a, _) (b, _) -> compare a b) [let k = key x in k `seq` (k, x) | x <- xs])

-- A stable, lazy merge sort from the bottom up: the first k elements cost O(n + k log n).
sortBy :: (a -> a -> Ordering) -> [a] -> [a]
sortBy order list = rounds (couples list)
  where
    couples (x : y : rest) = case order x y of { GT -> [y, x] : couples rest; _ -> [x, y] : couples rest }
    couples rest = [rest]
    rounds [run] = run
    rounds runs = rounds (pairs runs)
    pairs (a : b : rest) = let merged = merge a b in merged `seq` (merged : pairs rest)
    pairs rest = rest
    merge [] ys = ys
    merge xs [] = xs
    merge left@(x : xs) right@(y : ys) = case order x y of
      GT -> y : merge left ys
      _ -> x : merge xs right

-- A count that is too large for an `Int` is more than any list can have.

genericLength :: Num n => [a] -> n
genericLength xs = foldr (\_ rest -> 1 + rest) 0 xs

genericTake, genericDrop :: Integral n => n -> [a] -> [a]
genericTake n xs = take (asCount n) xs
genericDrop n xs = drop (asCount n) xs

genericSplitAt :: Integral n => n -> [a] -> ([a], [a])
genericSplitAt n xs = splitAt (asCount n) xs

genericReplicate :: Integral n => n -> a -> [a]
genericReplicate n x = replicate (asCount n) x

genericIndex :: HasCallStack => Integral n => [a] -> n -> a
genericIndex xs n = xs !! asCount n
