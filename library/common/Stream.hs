-- Endless sequences as functions of their index. Import it qualified. See docs/frp.md.
module Stream
  ( Nat (..), Stream, cons, head, tail, drop, take, index
  , repeat, iterate, from, fromList, toList, map, zip, zipWith, scan, memoize
  ) where

import Prelude hiding (drop, head, iterate, map, repeat, tail, take, zip, zipWith)
import qualified Prelude as List

data Nat = Zero | Succ Nat deriving (Eq, Ord, Show)

type Stream a = Nat -> a

cons :: a -> Stream a -> Stream a
cons x xs n = case n of { Zero -> x; Succ m -> xs m }

head :: Stream a -> a
head s = s Zero

tail :: Stream a -> Stream a
tail s = \n -> s (Succ n)

-- Evaluates the elements that it passes, so that no later one waits on them.
drop :: Int -> Stream a -> Stream a
drop count s = if count <= 0 then s else s Zero `seq` drop (count - 1) (tail s)

index :: Stream a -> Int -> a
index s position = head (drop position s)

take :: Int -> Stream a -> [a]
take count s = List.take count (toList s)

toList :: Stream a -> [a]
toList s = let !x = s Zero in x : toList (tail s)

fromList :: HasCallStack => [a] -> Stream a
fromList list = go list
  where
    go [] _ = error "Stream.fromList: the list has ended"
    go (x : xs) n = case n of { Zero -> x; Succ m -> go xs m }

repeat :: a -> Stream a
repeat x = \_ -> x

iterate :: (a -> a) -> a -> Stream a
iterate f !x = cons x (iterate f (f x))

from :: Num a => a -> Stream a
from start = iterate (+ 1) start

map :: (a -> b) -> Stream a -> Stream b
map f s = \n -> let !x = s n in f x

zipWith :: (a -> b -> c) -> Stream a -> Stream b -> Stream c
zipWith f a b = \n -> let { !x = a n; !y = b n } in f x y

zip :: Stream a -> Stream b -> Stream (a, b)
zip a b = zipWith (\x y -> (x, y)) a b

-- The running results of a left fold, starting with `state`.
scan :: (s -> a -> s) -> s -> Stream a -> Stream s
scan f !state s = cons state (let !x = s Zero in scan f (f state x) (tail s))

-- A stream defined by its own earlier elements needs this, or each of its tails holds the one before.
memoize :: Stream a -> Stream a
memoize s = fromList (toList s)
