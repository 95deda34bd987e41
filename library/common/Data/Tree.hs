-- Trees in which a node has any number of children.
module Data.Tree where

import Lsm.Base (NFData (..))

data Tree a = Node { rootLabel :: a, subForest :: [Tree a] }
  deriving (Eq, Ord, Show, Read, Functor, Foldable, Traversable)

type Forest a = [Tree a]

flatten :: Tree a -> [a]
flatten tree = go tree []
  where go (Node x children) rest = x : foldr go rest children

levels :: Tree a -> [[a]]
levels tree = map (map rootLabel) (takeWhile (not . null) (iterate (concatMap subForest) [tree]))

foldTree :: (a -> [b] -> b) -> Tree a -> b
foldTree f (Node x children) = f x (map (foldTree f) children)

unfoldTree :: (s -> (a, [s])) -> s -> Tree a
unfoldTree step seed = let (x, seeds) = step seed in Node x (unfoldForest step seeds)

unfoldForest :: (s -> (a, [s])) -> [s] -> [Tree a]
unfoldForest step seeds = map (unfoldTree step) seeds

unfoldTreeM :: Monad m => (s -> m (a, [s])) -> s -> m (Tree a)
unfoldTreeM step seed = step seed >>= \(x, seeds) -> fmap (Node x) (unfoldForestM step seeds)

unfoldForestM :: Monad m => (s -> m (a, [s])) -> [s] -> m [Tree a]
unfoldForestM step seeds = mapM (unfoldTreeM step) seeds

drawTree :: Tree String -> String
drawTree tree = unlines (draw tree)
  where
    draw (Node label children) = lines label ++ branches children
    branches [] = []
    branches [final] = "|" : hang "`- " "   " final
    branches (child : more) = "|" : hang "+- " "|  " child ++ branches more
    hang first others child = zipWith (++) (first : repeat others) (draw child)

drawForest :: [Tree String] -> String
drawForest trees = unlines (map drawTree trees)

instance Applicative Tree where
  pure x = Node x []
  functions <*> arguments = functions >>= \f -> fmap f arguments

instance Monad Tree where
  Node x children >>= f = case f x of Node y own -> Node y (own ++ map (>>= f) children)

instance NFData a => NFData (Tree a) where
  rnf (Node x children) = rnf x `seq` rnf children
