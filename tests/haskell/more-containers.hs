-- Data.Graph, Data.Map.Merge, and the rarer functions of the containers.
{-# LANGUAGE OverloadedStrings #-}
import Data.Containers.ListUtils
import Data.Graph
import qualified Data.IntMap as I
import qualified Data.IntSet as IS
import Data.List.NonEmpty (NonEmpty (..))
import qualified Data.List.NonEmpty as N
import qualified Data.Map as M
import qualified Data.Map.Merge.Lazy as Lazy
import Data.Map.Merge.Strict
import qualified Data.Sequence as S
import GHC.Exts (groupWith, sortWith, the)

graph :: Graph
graph = buildG (0, 7) [(0, 1), (0, 4), (1, 2), (2, 0), (2, 3), (4, 3), (5, 6), (6, 5), (7, 7), (1, 4)]

main :: IO ()
main = do
  print (graph, transposeG graph, indegree graph)
  print (topSort graph, reverseTopSort graph, reachable graph 1, path graph 3 0)
  print (map (map (foldr (:) [])) [dff graph, scc graph, components graph])
  print (stronglyConnComp [(k, k, ks) | (k, ks) <- zip "dbcaef" ["a", "cz", "ba", "", "e", "db"]])
  let (a, b) = (M.fromList (zip [1 .. 5] [10 ..]), M.fromList (zip [0, 2 .. 8] [20 ..]))
  print (merge preserveMissing dropMissing (zipWithMatched (\_ -> (+))) a b)
  print (mergeA (traverseMissing (\k x -> ([k], x))) (filterAMissing (\k _ -> ([k], k > 6)))
    (zipWithAMatched (\k x _ -> ([k], x))) a b)
  print (M.size (merge (Lazy.mapMissing undefined) dropMissing (Lazy.zipWithMaybeMatched (\_ _ _ -> Nothing)) a b))
  print (N.transpose ((1 :| [2]) :| [3 :| [4]]), N.scanr1 (+) (1 :| [2]), N.groupAllWith1 even (1 :| [2, 3]))
  print (N.unfoldr (\n -> (n, if n < 3 then Just (n + 1) else Nothing)) 1)
  print (N.xor (N.singleton True), N.some1 (Nothing :: Maybe ()))
  print (S.cycleTaking 5 "ab" :: S.Seq Char, S.unfoldl (\n -> if n > 2 then Nothing else Just (n + 1, n)) 0)
  print (I.compose (I.singleton 1 'a') (I.fromList [(5, 1), (6, 2)]))
  print (IS.alterF (\x -> [x, not x]) 1 IS.empty, nubInt [2, 1, 2])
  print (sortWith negate [1, 2], groupWith even [1, 2, 3], the [1, 1])
