{-# LANGUAGE NoImplicitPrelude #-}
-- The types of the functions on lists. Those that are also folds are here for lists alone.
module Lsm.List where

import Lsm.Base
import qualified Untyped.Lsm.List as Untyped

emptyList :: String -> a
head, last :: [a] -> a
tail, init, reverse, cycle :: [a] -> [a]
(!!) :: [a] -> Int -> a
null :: [a] -> Bool
length :: [a] -> Int
map :: (a -> b) -> [a] -> [b]
filter, takeWhile, dropWhile :: (a -> Bool) -> [a] -> [a]
span, break :: (a -> Bool) -> [a] -> ([a], [a])
foldr :: (a -> b -> b) -> b -> [a] -> b
foldl, foldl' :: (b -> a -> b) -> b -> [a] -> b
foldr1, foldl1 :: (a -> a -> a) -> [a] -> a
any, all :: (a -> Bool) -> [a] -> Bool
concat :: [[a]] -> [a]
concatMap :: (a -> [b]) -> [a] -> [b]
scanl :: (b -> a -> b) -> b -> [a] -> [b]
scanr :: (a -> b -> b) -> b -> [a] -> [b]
scanl1, scanr1 :: (a -> a -> a) -> [a] -> [a]
iterate :: (a -> a) -> a -> [a]
repeat :: a -> [a]
replicate :: Int -> a -> [a]
take, drop :: Int -> [a] -> [a]
splitAt :: Int -> [a] -> ([a], [a])
zip :: [a] -> [b] -> [(a, b)]
zipWith :: (a -> b -> c) -> [a] -> [b] -> [c]
zip3 :: [a] -> [b] -> [c] -> [(a, b, c)]
zipWith3 :: (a -> b -> c -> d) -> [a] -> [b] -> [c] -> [d]
unzip :: [(a, b)] -> ([a], [b])
unzip3 :: [(a, b, c)] -> ([a], [b], [c])
isSpace :: Char -> Bool
lines, words :: String -> [String]
unlines, unwords :: [String] -> String

lookup :: Eq k => k -> [(k, a)] -> Maybe a
lookup _ [] = Nothing
lookup key ((k, v) : rest) = if key == k then Just v else lookup key rest
