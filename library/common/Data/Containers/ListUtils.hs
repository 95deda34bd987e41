module Data.Containers.ListUtils where

import qualified Data.Set as Set

nubOrd :: Ord a => [a] -> [a]
nubOrd xs = nubOrdOn id xs

nubOrdOn :: Ord b => (a -> b) -> [a] -> [a]
nubOrdOn key list = go Set.empty list
  where
    go _ [] = []
    go seen (x : xs) = let k = key x in if Set.member k seen then go seen xs else x : go (Set.insert k seen) xs

nubInt :: [Int] -> [Int]
nubInt xs = nubOrd xs

nubIntOn :: (a -> Int) -> [a] -> [a]
nubIntOn key xs = nubOrdOn key xs
