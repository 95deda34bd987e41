-- Lists with at least one element. Import it qualified.
module Data.List.NonEmpty (module Data.List.NonEmpty, NonEmpty (..)) where

import Prelude hiding (break, cycle, drop, dropWhile, filter, head, init, iterate, last, length, map, repeat, reverse,
  scanl, scanl1, scanr, scanr1, span, splitAt, tail, take, takeWhile, unzip, zip, zipWith, (!!))
import qualified Data.List as List
import Lsm.Choice
import qualified Lsm.Foldable as Foldable
import Lsm.NonEmpty (NonEmpty (..))

infixr 5 <|
infixl 9 !!

toList :: NonEmpty a -> [a]
toList ~(x :| xs) = x : xs

fromList :: HasCallStack => [a] -> NonEmpty a
fromList (x : xs) = x :| xs
fromList [] = error "NonEmpty.fromList: empty list"

nonEmpty :: [a] -> Maybe (NonEmpty a)
nonEmpty xs = if null xs then Nothing else Just (fromList xs)

singleton :: a -> NonEmpty a
singleton x = x :| []

unfoldr :: (s -> (a, Maybe s)) -> s -> NonEmpty a
unfoldr step seed = case step seed of (x, next) -> x :| maybe [] (toList . unfoldr step) next

some1 :: Alternative f => f a -> f (NonEmpty a)
some1 one = fmap (:|) one <*> many one

(<|), cons :: a -> NonEmpty a -> NonEmpty a
x <| xs = x :| toList xs
cons x xs = x <| xs

uncons :: NonEmpty a -> (a, Maybe (NonEmpty a))
uncons ~(x :| xs) = (x, nonEmpty xs)

head, last :: NonEmpty a -> a
head (x :| _) = x
last xs = List.last (toList xs)

tail, init :: NonEmpty a -> [a]
tail (_ :| xs) = xs
init xs = List.init (toList xs)

length :: NonEmpty a -> Int
length xs = List.length (toList xs)

(!!) :: HasCallStack => NonEmpty a -> Int -> a
xs !! position = toList xs List.!! position

map :: (a -> b) -> NonEmpty a -> NonEmpty b
map f ~(x :| xs) = f x :| List.map f xs

repeat :: a -> NonEmpty a
repeat x = x :| List.repeat x

iterate :: (a -> a) -> a -> NonEmpty a
iterate f x = fromList (List.iterate f x)

reverse, cycle :: NonEmpty a -> NonEmpty a
reverse xs = fromList (List.reverse (toList xs))
cycle xs = fromList (List.cycle (toList xs))

intersperse :: a -> NonEmpty a -> NonEmpty a
intersperse separator xs = fromList (List.intersperse separator (toList xs))

sort :: Ord a => NonEmpty a -> NonEmpty a
sort xs = sortBy compare xs

sortBy :: (a -> a -> Ordering) -> NonEmpty a -> NonEmpty a
sortBy order xs = fromList (List.sortBy order (toList xs))

sortWith :: Ord b => (a -> b) -> NonEmpty a -> NonEmpty a
sortWith key xs = fromList (List.sortOn key (toList xs))

nub :: Eq a => NonEmpty a -> NonEmpty a
nub xs = fromList (List.nub (toList xs))

nubBy :: (a -> a -> Bool) -> NonEmpty a -> NonEmpty a
nubBy same xs = fromList (List.nubBy same (toList xs))

transpose :: NonEmpty (NonEmpty a) -> NonEmpty (NonEmpty a)
transpose rows = map fromList (fromList (List.transpose (toList (map toList rows))))

isPrefixOf :: Eq a => [a] -> NonEmpty a -> Bool
isPrefixOf prefix xs = List.isPrefixOf prefix (toList xs)

xor :: NonEmpty Bool -> Bool
xor flags = List.foldl' (/=) False (toList flags)

insert :: (Foldable t, Ord a) => a -> t a -> NonEmpty a
insert x xs = fromList (List.insert x (Foldable.toList xs))

scanl :: Foldable t => (b -> a -> b) -> b -> t a -> NonEmpty b
scanl f z xs = fromList (List.scanl f z (Foldable.toList xs))

scanr :: Foldable t => (a -> b -> b) -> b -> t a -> NonEmpty b
scanr f z xs = fromList (List.scanr f z (Foldable.toList xs))

scanl1, scanr1 :: (a -> a -> a) -> NonEmpty a -> NonEmpty a
scanl1 f ~(x :| xs) = scanl f x xs
scanr1 f xs = fromList (List.scanr1 f (toList xs))

inits, tails :: Foldable t => t a -> NonEmpty [a]
inits xs = fromList (List.inits (Foldable.toList xs))
tails xs = fromList (List.tails (Foldable.toList xs))

take, drop :: Int -> NonEmpty a -> [a]
take count xs = List.take count (toList xs)
drop count xs = List.drop count (toList xs)

splitAt :: Int -> NonEmpty a -> ([a], [a])
splitAt count xs = List.splitAt count (toList xs)

takeWhile, dropWhile, filter :: (a -> Bool) -> NonEmpty a -> [a]
takeWhile p xs = List.takeWhile p (toList xs)
dropWhile p xs = List.dropWhile p (toList xs)
filter p xs = List.filter p (toList xs)

span, break, partition :: (a -> Bool) -> NonEmpty a -> ([a], [a])
span p xs = List.span p (toList xs)
break p xs = List.break p (toList xs)
partition p xs = List.partition p (toList xs)

group :: (Foldable t, Eq a) => t a -> [NonEmpty a]
group xs = groupBy (==) xs

groupBy :: Foldable t => (a -> a -> Bool) -> t a -> [NonEmpty a]
groupBy same xs = List.map fromList (List.groupBy same (Foldable.toList xs))

groupWith :: (Foldable t, Eq b) => (a -> b) -> t a -> [NonEmpty a]
groupWith key xs = groupBy (\a b -> key a == key b) xs

groupAllWith :: Ord b => (a -> b) -> [a] -> [NonEmpty a]
groupAllWith key xs = groupWith key (List.sortOn key xs)

group1 :: Eq a => NonEmpty a -> NonEmpty (NonEmpty a)
group1 xs = groupBy1 (==) xs

groupBy1 :: (a -> a -> Bool) -> NonEmpty a -> NonEmpty (NonEmpty a)
groupBy1 same xs = fromList (groupBy same (toList xs))

groupWith1 :: Eq b => (a -> b) -> NonEmpty a -> NonEmpty (NonEmpty a)
groupWith1 key xs = fromList (groupWith key (toList xs))

groupAllWith1 :: Ord b => (a -> b) -> NonEmpty a -> NonEmpty (NonEmpty a)
groupAllWith1 key xs = groupWith1 key (sortWith key xs)

zip :: NonEmpty a -> NonEmpty b -> NonEmpty (a, b)
zip xs ys = zipWith (,) xs ys

zipWith :: (a -> b -> c) -> NonEmpty a -> NonEmpty b -> NonEmpty c
zipWith f ~(x :| xs) ~(y :| ys) = f x y :| List.zipWith f xs ys

-- Not for any functor, as in GHC, since the untyped `fmap` does not know this type.
unzip :: NonEmpty (a, b) -> (NonEmpty a, NonEmpty b)
unzip pairs = (map fst pairs, map snd pairs)
