module Data.Either (module Data.Either, Either (..), either) where

isLeft, isRight :: Either a b -> Bool
isLeft e = either (\_ -> True) (\_ -> False) e
isRight e = not (isLeft e)

fromLeft :: a -> Either a b -> a
fromLeft fallback e = either id (\_ -> fallback) e

fromRight :: b -> Either a b -> b
fromRight fallback e = either (\_ -> fallback) id e

lefts :: [Either a b] -> [a]
lefts es = [a | Left a <- es]

rights :: [Either a b] -> [b]
rights es = concatMap (either (\_ -> []) (\b -> [b])) es

partitionEithers :: [Either a b] -> ([a], [b])
partitionEithers [] = ([], [])
partitionEithers (e : es) = either (\a -> (a : ls, rs)) (\b -> (ls, b : rs)) e
  where (ls, rs) = partitionEithers es
