-- Finite sequences, as balanced trees: most operations take logarithmic time, at the ends too. Import it qualified.
module Data.Sequence (module Data.Sequence, Seq (Empty, (:<|), (:|>)), empty, (<|), (|>)) where

import Prelude hiding (drop, filter, length, lookup, null, replicate, reverse, scanl, scanl1, scanr, scanr1, splitAt,
  take, unzip, zip, zip3, zipWith, zipWith3)
import Control.Applicative (Alternative)
import Control.Monad (MonadPlus)
import qualified Data.List as List
import qualified Data.Map as Map
import Data.String (IsString (..))
import Lsm.Base (Map (..), NFData (..))
import Lsm.Foldable (toList)
import qualified Lsm.Read as Read
import Lsm.Sequence
import Lsm.Tree (fromAscending, glue, node)

infixr 5 ><, :<
infixl 5 :>
infixl 9 !?

data ViewL a = EmptyL | a :< Seq a deriving (Eq, Ord, Show, Functor, Foldable, Traversable)
data ViewR a = EmptyR | Seq a :> a deriving (Eq, Ord, Show, Functor, Foldable, Traversable)

-- Building

singleton :: a -> Seq a
singleton x = x <| empty

fromList :: [a] -> Seq a
fromList xs = Seq'Of (fromAscending [((), x) | x <- xs])

fromFunction :: Int -> (Int -> a) -> Seq a
fromFunction count f = fromList (map f [0 .. count - 1])

replicate :: Int -> a -> Seq a
replicate count x = Seq'Of (fst (both (max 0 count)))
  where
    -- The trees of n and of n + 1 elements, which share their halves.
    both 0 = (Map'Tip, node () x Map'Tip Map'Tip)
    both n = case both ((n - 1) `div` 2) of
      (small, large) | odd n -> (node () x small small, node () x small large)
                     | otherwise -> (node () x small large, node () x large large)

replicateA, replicateM :: Applicative f => Int -> f a -> f (Seq a)
replicateA count action = fmap fromList (sequenceA (List.replicate count action))
replicateM count action = replicateA count action

iterateN :: Int -> (a -> a) -> a -> Seq a
iterateN count f x = fromList (List.take count (iterate f x))

unfoldr :: (s -> Maybe (a, s)) -> s -> Seq a
unfoldr step seed = fromList (List.unfoldr step seed)

unfoldl :: (s -> Maybe (s, a)) -> s -> Seq a
unfoldl step seed = reverse (unfoldr (fmap (\(next, x) -> (x, next)) . step) seed)

cycleTaking :: HasCallStack => Int -> Seq a -> Seq a
cycleTaking count xs
  | count <= length xs = take count xs
  | null xs = error "cycleTaking cannot take a positive number of elements from an empty cycle."
  | otherwise = cycleTaking count (xs >< xs)

(><) :: Seq a -> Seq a -> Seq a
Seq'Of a >< Seq'Of b = Seq'Of (glue a b)

-- Asking

length :: Seq a -> Int
length (Seq'Of tree) = Map.size tree

null :: Seq a -> Bool
null xs = length xs == 0

viewl :: Seq a -> ViewL a
viewl xs = case xs of { x :<| rest -> x :< rest; _ -> EmptyL }

viewr :: Seq a -> ViewR a
viewr xs = case xs of { rest :|> x -> rest :> x; _ -> EmptyR }

lookup :: Int -> Seq a -> Maybe a
lookup position xs@(Seq'Of tree)
  | position < 0 || position >= length xs = Nothing
  | otherwise = case Map.elemAt position tree of (_, x) -> Just x

(!?) :: Seq a -> Int -> Maybe a
xs !? position = lookup position xs

index :: HasCallStack => Seq a -> Int -> a
index xs position =
  maybe (error ("index out of bounds in call to: Data.Sequence.index " ++ show position)) id (lookup position xs)

findIndicesL, findIndicesR :: (a -> Bool) -> Seq a -> [Int]
findIndicesL p xs = List.findIndices p (toList xs)
findIndicesR p xs = List.reverse (findIndicesL p xs)

findIndexL, findIndexR :: (a -> Bool) -> Seq a -> Maybe Int
findIndexL p xs = List.findIndex p (toList xs)
findIndexR p xs = fmap (\back -> length xs - 1 - back) (findIndexL p (reverse xs))

elemIndexL, elemIndexR :: Eq a => a -> Seq a -> Maybe Int
elemIndexL x xs = findIndexL (x ==) xs
elemIndexR x xs = findIndexR (x ==) xs

elemIndicesL, elemIndicesR :: Eq a => a -> Seq a -> [Int]
elemIndicesL x xs = findIndicesL (x ==) xs
elemIndicesR x xs = findIndicesR (x ==) xs

-- Changing one element. A position that is not there changes nothing.

update :: Int -> a -> Seq a -> Seq a
update position x xs = alterAt (\_ -> Just x) position xs

adjust, adjust' :: (a -> a) -> Int -> Seq a -> Seq a
adjust f position xs = alterAt (\x -> Just (f x)) position xs
adjust' f position xs = alterAt (\x -> Just $! f x) position xs

deleteAt :: Int -> Seq a -> Seq a
deleteAt position xs = alterAt (\_ -> Nothing) position xs

insertAt :: Int -> a -> Seq a -> Seq a
insertAt position x xs = take position xs >< x <| drop position xs

-- Parts

take, drop :: Int -> Seq a -> Seq a
take count (Seq'Of tree) = Seq'Of (Map.take count tree)
drop count (Seq'Of tree) = Seq'Of (Map.drop count tree)

splitAt :: Int -> Seq a -> (Seq a, Seq a)
splitAt count xs = (take count xs, drop count xs)

chunksOf :: Int -> Seq a -> Seq (Seq a)
chunksOf size xs = fromList [take size (drop start xs) | start <- [0, size .. length xs - 1]]

inits, tails :: Seq a -> Seq (Seq a)
inits xs = fromFunction (length xs + 1) (`take` xs)
tails xs = fromFunction (length xs + 1) (`drop` xs)

spanl, spanr, breakl, breakr, partition :: (a -> Bool) -> Seq a -> (Seq a, Seq a)
spanl p xs = breakl (not . p) xs
spanr p xs = breakr (not . p) xs
breakl p xs = splitAt (maybe (length xs) id (findIndexL p xs)) xs
breakr p xs = case splitAt (maybe 0 (+ 1) (findIndexR p xs)) xs of (front, back) -> (back, front)
partition p xs = (filter p xs, filter (not . p) xs)

takeWhileL, takeWhileR, dropWhileL, dropWhileR, filter :: (a -> Bool) -> Seq a -> Seq a
takeWhileL p xs = fst (spanl p xs)
takeWhileR p xs = fst (spanr p xs)
dropWhileL p xs = snd (spanl p xs)
dropWhileR p xs = snd (spanr p xs)
filter p (Seq'Of tree) = Seq'Of (Map.filter p tree)

-- By way of lists

reverse :: Seq a -> Seq a
reverse xs = fromList (List.reverse (toList xs))

intersperse :: a -> Seq a -> Seq a
intersperse separator xs = fromList (List.intersperse separator (toList xs))

sort, unstableSort :: Ord a => Seq a -> Seq a
sort xs = sortBy compare xs
unstableSort xs = sort xs

sortBy, unstableSortBy :: (a -> a -> Ordering) -> Seq a -> Seq a
sortBy order xs = fromList (List.sortBy order (toList xs))
unstableSortBy order xs = sortBy order xs

sortOn, unstableSortOn :: Ord b => (a -> b) -> Seq a -> Seq a
sortOn key xs = fromList (List.sortOn key (toList xs))
unstableSortOn key xs = sortOn key xs

scanl :: (b -> a -> b) -> b -> Seq a -> Seq b
scanl f z xs = fromList (List.scanl f z (toList xs))

scanr :: (a -> b -> b) -> b -> Seq a -> Seq b
scanr f z xs = fromList (List.scanr f z (toList xs))

scanl1, scanr1 :: (a -> a -> a) -> Seq a -> Seq a
scanl1 f xs = fromList (List.scanl1 f (toList xs))
scanr1 f xs = fromList (List.scanr1 f (toList xs))

mapWithIndex :: (Int -> a -> b) -> Seq a -> Seq b
mapWithIndex f xs = fromList (List.zipWith f [0 ..] (toList xs))

traverseWithIndex :: Applicative f => (Int -> a -> f b) -> Seq a -> f (Seq b)
traverseWithIndex f xs = sequenceA (mapWithIndex f xs)

foldMapWithIndex :: Monoid m => (Int -> a -> m) -> Seq a -> m
foldMapWithIndex f xs = mconcat (toList (mapWithIndex f xs))

foldlWithIndex :: (b -> Int -> a -> b) -> b -> Seq a -> b
foldlWithIndex f z xs = foldl (\done (position, x) -> f done position x) z (List.zip [0 ..] (toList xs))

foldrWithIndex :: (Int -> a -> b -> b) -> b -> Seq a -> b
foldrWithIndex f z xs = foldr (uncurry f) z (List.zip [0 ..] (toList xs))

zip :: Seq a -> Seq b -> Seq (a, b)
zip xs ys = zipWith (,) xs ys

zipWith :: (a -> b -> c) -> Seq a -> Seq b -> Seq c
zipWith f xs ys = fromList (List.zipWith f (toList xs) (toList ys))

zip3 :: Seq a -> Seq b -> Seq c -> Seq (a, b, c)
zip3 xs ys zs = zipWith3 (,,) xs ys zs

zipWith3 :: (a -> b -> c -> d) -> Seq a -> Seq b -> Seq c -> Seq d
zipWith3 f xs ys zs = zipWith ($) (zipWith f xs ys) zs

zip4 :: Seq a -> Seq b -> Seq c -> Seq d -> Seq (a, b, c, d)
zip4 ws xs ys zs = zipWith4 (,,,) ws xs ys zs

zipWith4 :: (a -> b -> c -> d -> e) -> Seq a -> Seq b -> Seq c -> Seq d -> Seq e
zipWith4 f ws xs ys zs = zipWith ($) (zipWith3 f ws xs ys) zs

unzipWith :: (a -> (b, c)) -> Seq a -> (Seq b, Seq c)
unzipWith f xs = unzip (fmap f xs)

unzip :: Seq (a, b) -> (Seq a, Seq b)
unzip pairs = (fmap fst pairs, fmap snd pairs)

instance Eq a => Eq (Seq a) where
  Seq'Of a == Seq'Of b = a == b

instance Ord a => Ord (Seq a) where
  compare xs ys = compare (toList xs) (toList ys)

instance Show a => Show (Seq a) where
  showsPrec d xs = showParen (d > 10) (showString "fromList " . shows (toList xs))

instance Read a => Read (Seq a) where
  readsPrec = Read.readsWrapped "fromList" fromList

instance a ~ Char => IsString (Seq a) where
  fromString = fromList

instance Semigroup (Seq a) where
  (<>) = (><)

instance Monoid (Seq a) where
  mempty = empty

instance Functor Seq where
  fmap f (Seq'Of tree) = Seq'Of (fmap f tree)

instance Foldable Seq where
  foldr f z (Seq'Of tree) = foldr f z tree
  foldl' f z (Seq'Of tree) = Map.foldl' f z tree
  length = length
  null = null

instance Traversable Seq where
  traverse f (Seq'Of tree) = fmap Seq'Of (traverse f tree)

instance Applicative Seq where
  pure = singleton
  fs <*> xs = fromList (toList fs <*> toList xs)

instance Monad Seq where
  xs >>= f = foldMap f xs

instance MonadFail Seq where
  fail _ = empty

instance Alternative Seq where
  empty = empty
  (<|>) = (><)

instance MonadPlus Seq

instance NFData a => NFData (Seq a) where
  rnf xs = rnf (toList xs)
