-- Data.List.NonEmpty and Data.Tree.
import Data.List.NonEmpty (NonEmpty (..), (<|))
import qualified Data.List.NonEmpty as N
import Data.Tree

ns :: NonEmpty Int
ns = 3 :| [1, 4, 1]

children :: Int -> (Int, [Int])
children n = (n, filter (< 7) [2 * n, 2 * n + 1])

tree :: Tree Int
tree = unfoldTree children 1

main :: IO ()
main = do
  print (N.toList ns, N.fromList "a", N.nonEmpty "", 0 <| ns, N.cons 0 ns, N.uncons ns, N.uncons ('a' :| ""))
  print (N.head ns, N.last ns, N.tail ns, N.init ns, N.length ns, ns N.!! 2, N.map negate ns, N.reverse ns)
  print (N.take 2 (N.repeat 1), N.take 3 (N.iterate (* 2) 1), N.take 6 (N.cycle ns), N.intersperse 0 ns)
  print (N.sort ns, N.sortBy (flip compare) ns, N.sortWith even ns, N.nub ns, N.insert 2 [1, 3])
  print (N.scanl (+) 0 [1, 2], N.scanr (+) 0 [1, 2], N.scanl1 (+) ns, N.inits "ab", N.tails "ab")
  print (N.scanl (+) 0 ns, N.inits ns, N.group ns)
  print (N.drop 1 ns, N.splitAt 1 ns, N.takeWhile odd ns, N.dropWhile odd ns, N.filter even ns, N.span odd ns)
  print (N.break even ns, N.partition odd ns, N.group "aab", N.groupBy (<) [1, 2, 0], N.groupWith even [2, 4, 1])
  print (N.groupAllWith even [1 .. 5], N.group1 ns, N.unzip (N.zip ns ('a' :| "b")), N.zipWith (+) ns ns)
  print (ns <> ns, ns >>= \x -> x :| [0], (,) <$> (1 :| [2]) <*> ('a' :| "b"), sum ns, traverse Just ns, ns < pure 4)
  print (read "1 :| [2]" :: NonEmpty Int)
  print (tree, rootLabel tree, length (subForest tree), flatten tree, levels tree, foldTree (\x r -> x + sum r) tree)
  putStr (drawTree (fmap show tree) ++ drawForest (map (fmap show) (unfoldForest children [3, 4])))
  putStr (drawTree (Node "two\nlines" [Node "a\nb" [], Node "" []]))
  print (unfoldTreeM (\n -> ([n], children n)) 2, fst (unfoldForestM (\n -> ([n], children n)) [2, 3]))
  print (flatten (tree >>= \x -> Node x [Node 0 []]), flatten (Node id [pure negate] <*> tree), maximum tree)
  print (fst (traverse (\x -> ([x], x)) tree), read (show tree) == tree)
  print (take 3 (levels (unfoldTree (\n -> (n, [n])) 1)))
