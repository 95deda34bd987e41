-- Lists as their own left folds. A pipeline of them is a composition of functions, which the
-- specializer turns into nested loops with no list in between. Import it qualified.
module Fold
  ( Fold, empty, singleton, range, unfold, fromList, fromMap, append
  , map, filter, flatMap
  , fold, sum, product, length, toList
  , Choice, left, right, partition, mapChoice, foldChoices, toLists
  , groupWith, groupBy, countBy
  , Pull, pullRange, pullFrom, pullList, mapPull, takePull, zip, zipWith, fromPull
  ) where

import Prelude hiding (filter, length, map, product, sum, zip, zipWith)
import Data.List (foldl')
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map

-- Takes the first state, and the function that adds an element to a state.
type Fold a s = s -> (s -> a -> s) -> s

-- Producers

empty :: Fold a s
empty = \z _ -> z

singleton :: a -> Fold a s
singleton x = \z step -> step z x

-- The integers from `low` to `high`, both included.
range :: Int -> Int -> Fold Int s
range low high = \z step ->
  let go i !acc = if i > high then acc else go (i + 1) (step acc i) in go low z

unfold :: (seed -> Maybe (a, seed)) -> seed -> Fold a s
unfold next start = \z step ->
  let go seed !acc = case next seed of { Nothing -> acc; Just (x, rest) -> go rest (step acc x) } in go start z

fromList :: [a] -> Fold a s
fromList list = \z step -> foldl' step z list

fromMap :: Map k a -> Fold (k, a) s
fromMap m = \z step -> Map.foldlWithKey' (\acc k v -> step acc (k, v)) z m

append :: Fold a s -> Fold a s -> Fold a s
append xs ys = \z step -> let !middle = xs z step in ys middle step

-- Transformers

map :: (a -> b) -> Fold a s -> Fold b s
map f xs = \z step -> xs z (\acc x -> step acc (f x))

filter :: (a -> Bool) -> Fold a s -> Fold a s
filter p xs = \z step -> xs z (\acc x -> if p x then step acc x else acc)

flatMap :: (a -> Fold b s) -> Fold a s -> Fold b s
flatMap f xs = \z step -> xs z (\acc x -> f x acc step)

-- Consumers

fold :: (s -> a -> s) -> s -> Fold a s -> s
fold step z xs = xs z step

sum, product :: Num a => Fold a a -> a
sum xs = xs 0 (\acc x -> acc + x)
product xs = xs 1 (\acc x -> acc * x)

length :: Fold a Int -> Int
length xs = xs 0 (\count _ -> count + 1)

toList :: Fold a [a] -> [a]
toList xs = reverse (xs [] (\done x -> x : done))

-- Partitioning keeps both sides on one pipeline. An Either that is its own `either` needs no box.

type Choice a b r = (a -> r) -> (b -> r) -> r

left :: a -> Choice a b r
left x = \onLeft _ -> onLeft x

right :: b -> Choice a b r
right y = \_ onRight -> onRight y

-- The elements that pass the test go left.
partition :: (a -> Bool) -> Fold a s -> Fold (Choice a a r) s
partition p xs = map (\x onLeft onRight -> if p x then onLeft x else onRight x) xs

mapChoice :: (a -> c) -> (b -> d) -> Fold (Choice a b r) s -> Fold (Choice c d r) s
mapChoice f g xs = map (\choice onLeft onRight -> choice (\x -> onLeft (f x)) (\y -> onRight (g y))) xs

-- Folds both sides in one pass.
foldChoices :: (l -> a -> l) -> l -> (r -> b -> r) -> r -> Fold (Choice a b (l, r)) (l, r) -> (l, r)
foldChoices stepLeft l0 stepRight r0 xs = xs (l0, r0) (\(l, r) choice ->
  choice (\x -> let !next = stepLeft l x in (next, r)) (\y -> let !next = stepRight r y in (l, next)))

toLists :: Fold (Choice a b ([a], [b])) ([a], [b]) -> ([a], [b])
toLists xs = case foldChoices (flip (:)) [] (flip (:)) [] xs of (ls, rs) -> (reverse ls, reverse rs)

-- Grouping

-- Folds each key's elements as they come, so the groups are never built.
groupWith :: Ord k => (a -> k) -> (s -> a -> s) -> s -> Fold a (Map k s) -> Map k s
groupWith key step z xs = xs Map.empty (\groups x -> Map.insertWith (\_ old -> step old x) (key x) (step z x) groups)

groupBy :: Ord k => (a -> k) -> Fold a (Map k [a]) -> Map k [a]
groupBy key xs = Map.map reverse (groupWith key (flip (:)) [] xs)

countBy :: Ord k => (a -> k) -> Fold a (Map k Int) -> Map k Int
countBy key xs = groupWith key (\count _ -> count + 1) 0 xs

-- A fold drives its consumer, so two cannot run in step. A pull stream is driven: it is a seed, and
-- a function that takes a seed, the result for the end, and what to do with an element and the next seed.

data Pull a = forall seed. Pull'From seed (forall r. seed -> r -> (a -> seed -> r) -> r)

pullRange :: Int -> Int -> Pull Int
pullRange low high = Pull'From low (\i done yield -> if i > high then done else yield i (i + 1))

pullFrom :: Int -> Pull Int
pullFrom low = Pull'From low (\ !i _ yield -> yield i (i + 1))

pullList :: [a] -> Pull a
pullList list = Pull'From list (\rest done yield -> case rest of { [] -> done; x : xs -> yield x xs })

mapPull :: (a -> b) -> Pull a -> Pull b
mapPull f (Pull'From start next) = Pull'From start (\seed done yield -> next seed done (\x rest -> yield (f x) rest))

takePull :: Int -> Pull a -> Pull a
takePull count xs = zipWith (\_ x -> x) (pullRange 1 count) xs

zipWith :: (a -> b -> c) -> Pull a -> Pull b -> Pull c
zipWith f (Pull'From startA nextA) (Pull'From startB nextB) = Pull'From (startA, startB) (\(a, b) done yield ->
  nextA a done (\x restA -> nextB b done (\y restB -> yield (f x y) (restA, restB))))

zip :: Pull a -> Pull b -> Pull (a, b)
zip xs ys = zipWith (\x y -> (x, y)) xs ys

fromPull :: Pull a -> Fold a s
fromPull (Pull'From start next) = \z step ->
  let go seed !acc = next seed acc (\x rest -> go rest (step acc x)) in go start z
