-- Data.List, with its laziness and the bias of its set operations.
import Data.Containers.ListUtils
import Data.Function
import Data.List
import Data.Ord

xs :: [Int]
xs = [3, 1, 4, 1, 5]

main :: IO ()
main = do
  print (head xs, last xs, tail xs, init xs, xs !! 2, uncons xs, uncons "", singleton 1, null xs, reverse xs)
  print (intersperse ',' "abc", intercalate ", " ["a", "", "b"], transpose ["abc", "", "d", "ef"])
  print (subsequences "abc", permutations "abcd", permutations "", take 4 (subsequences [1 ..]))
  print (foldl (-) 0 xs, foldl' (-) 0 xs, foldr (-) 0 xs, foldl1 (-) xs, foldl1' (-) xs, foldr1 (-) xs)
  print (scanl (-) 0 xs, scanl' (-) 0 xs, scanr (-) 0 xs, scanl1 (-) xs, scanr1 (-) xs, scanr1 (+) [])
  print (mapAccumL (\s x -> (s + x, s)) 0 xs, mapAccumR (\s x -> (s + x, s)) 0 xs, concatMap show xs, concat [xs, []])
  print (take 3 (iterate (* 2) 1), take 3 (iterate' (* 2) 1), take 5 (cycle "ab"), replicate (-1) 'x')
  print (unfoldr (\n -> if n > 3 then Nothing else Just (n, n + 1)) 1, splitAt (-1) xs, drop 9 xs, take 2 (repeat 1))
  print (span odd xs, break (> 3) xs, takeWhile odd xs, dropWhile odd xs, dropWhileEnd odd xs, partition odd xs)
  print (stripPrefix "ab" "abc", stripPrefix "b" "a", group "aabca", groupBy (<) [1, 3, 2, 0, 4])
  print (inits "ab", tails "ab")
  print [f a "abc" | f <- [isPrefixOf, isSuffixOf, isInfixOf, isSubsequenceOf], a <- ["", "ab", "bc", "ac"]]
  print (find even xs, findIndex (> 9) xs, findIndices odd xs)
  print (elemIndex 1 xs, elemIndices 1 xs, lookup 1 (zip xs "abcd"))
  print (nub xs, nubBy (<) xs, delete 1 xs, deleteBy (<) 3 xs, xs \\ [1, 5, 9], nubOrd xs, nubOrdOn even xs)
  print (union xs [9, 1, 9], intersect xs [1, 3], unionBy (<) [3] xs, intersectBy (<) xs [4], deleteFirstsBy (<) xs [3])
  print (sort xs, sortOn even xs, sortOn Down xs, sortBy (comparing odd) xs, insert 2 xs, insertBy (flip compare) 2 xs)
  print (maximumBy (comparing odd) xs, minimumBy (compare `on` even) xs, maximum xs, minimum xs, xs & sum)
  print (genericLength xs :: Double, genericTake 2 xs, genericDrop (2 ^ 70) xs, genericSplitAt 1 xs)
  print (genericReplicate 2 'a', genericIndex xs 4, and [], or [], all odd xs, any even xs, notElem 2 xs)
  print (unzip (zip xs "ab"), unzip3 (zip3 xs "ab" xs), zipWith3 (,,) xs xs "a", unzip4 (zip4 xs xs xs "a"))
  print (unzip5 (zip5 xs xs xs xs "a"), unzip6 (zip6 xs xs xs xs xs "a"), unzip7 (zip7 xs xs xs xs xs xs "a"))
  print (zipWith4 (,,,) "a" "b" "c" "d", zipWith5 (,,,,) "a" "b" "c" "d" "e")
  print (zipWith6 (,,,,,) "a" "b" "c" "d" "e" "f", zipWith7 (,,,,,,) "a" "b" "c" "d" "e" "f" "")
  print (lines "a\n\nb", lines "", words " a\tb\n ", unlines ["a", ""], unwords ["a", "", "b"])
  print (take 0 undefined :: [()], zip "" undefined :: [(Char, ())], length [undefined], head (inits undefined) :: [()])
  print (take 2 (fst (partition even [1 ..])), take 2 (nub [1 ..]), take 2 (head (group (repeat 1))), any even [1 ..])
  print (take 2 (fst (unzip (zip [1 ..] [1 ..]))), take 2 (snd (mapAccumL (\s x -> (x, s)) 0 [1 ..])))
  print (take 1 (intersperse 0 (1 : undefined)), take 2 (head (lines ('a' : 'b' : undefined))), take 4 (fix (1 :)))
