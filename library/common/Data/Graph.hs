-- Directed graphs, as arrays of the successors of numbered vertices.
module Data.Graph (module Data.Graph, Tree (Node), Forest) where

import Data.Array
import qualified Data.IntSet as IntSet
import Data.List (sortOn)
import qualified Data.Map as Map
import Data.Maybe (mapMaybe)
import Data.Tree

type Vertex = Int
type Edge = (Vertex, Vertex)
type Bounds = (Vertex, Vertex)
type Table a = Array Vertex a
type Graph = Array Vertex [Vertex]

data SCC vertex = AcyclicSCC vertex | CyclicSCC [vertex] deriving (Eq, Show, Read, Functor, Foldable, Traversable)

buildG :: Bounds -> [Edge] -> Graph
buildG extent links = accumArray (flip (:)) [] extent links

-- The vertices are numbered in the order of their keys. An edge to an unknown key is dropped.
graphFromEdges :: Ord key => [(node, key, [key])] -> (Graph, Vertex -> (node, key, [key]), key -> Maybe Vertex)
graphFromEdges nodes = (fmap (\(_, _, keys) -> mapMaybe vertexOf keys) table, (table !), vertexOf)
  where
    table = listArray (0, length nodes - 1) (sortOn (\(_, key, _) -> key) nodes)
    numbers = Map.fromAscList [(key, v) | (v, (_, key, _)) <- assocs table]
    vertexOf key = Map.lookup key numbers

graphFromEdges' :: Ord key => [(node, key, [key])] -> (Graph, Vertex -> (node, key, [key]))
graphFromEdges' nodes = case graphFromEdges nodes of (graph, nodeOf, _) -> (graph, nodeOf)

vertices :: Graph -> [Vertex]
vertices graph = indices graph

edges :: Graph -> [Edge]
edges graph = [(v, w) | (v, successors) <- assocs graph, w <- successors]

transposeG :: Graph -> Graph
transposeG graph = buildG (bounds graph) [(w, v) | (v, w) <- edges graph]

outdegree, indegree :: Graph -> Array Vertex Int
outdegree graph = fmap length graph
indegree graph = outdegree (transposeG graph)

dfs :: Graph -> [Vertex] -> [Tree Vertex]
dfs graph roots = snd (go IntSet.empty [] roots)
  where
    go !seen done [] = (seen, reverse done)
    go !seen done (v : others)
      | IntSet.member v seen = go seen done others
      | otherwise = case go (IntSet.insert v seen) [] (graph ! v) of
          (later, children) -> go later (Node v children : done) others

dff, components, scc :: Graph -> [Tree Vertex]
dff graph = dfs graph (vertices graph)
components graph = dff (buildG (bounds graph) (edges graph ++ [(w, v) | (v, w) <- edges graph]))
scc graph = dfs graph (topSort (transposeG graph))

topSort, reverseTopSort :: Graph -> [Vertex]
topSort graph = foldl finish [] (dff graph)
  where finish earlier (Node v children) = v : foldl finish earlier children
reverseTopSort graph = reverse (topSort graph)

reachable :: Graph -> Vertex -> [Vertex]
reachable graph v = concatMap flatten (dfs graph [v])

path :: Graph -> Vertex -> Vertex -> Bool
path graph v w = w `elem` reachable graph v

-- Each component comes after those that it leads to.
stronglyConnComp :: Ord key => [(node, key, [key])] -> [SCC node]
stronglyConnComp nodes = map unkeyed (stronglyConnCompR nodes)
  where
    unkeyed (AcyclicSCC (node, _, _)) = AcyclicSCC node
    unkeyed (CyclicSCC members) = CyclicSCC [node | (node, _, _) <- members]

stronglyConnCompR :: Ord key => [(node, key, [key])] -> [SCC (node, key, [key])]
stronglyConnCompR nodes = map component (scc graph)
  where
    (graph, nodeOf) = graphFromEdges' nodes
    component (Node v []) | v `notElem` (graph ! v) = AcyclicSCC (nodeOf v)
    component tree = CyclicSCC (map nodeOf (flatten tree))

flattenSCC :: SCC vertex -> [vertex]
flattenSCC component = case component of { AcyclicSCC v -> [v]; CyclicSCC vs -> vs }

flattenSCCs :: [SCC vertex] -> [vertex]
flattenSCCs parts = concatMap flattenSCC parts
