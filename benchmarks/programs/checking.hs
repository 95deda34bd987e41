-- A small program for timing start-up. Its second part is repeated to make a large one.
{-# LANGUAGE FlexibleContexts #-}
import Control.Monad.State
import qualified Data.Map as Map

class Sized a where
  size :: a -> Int

main :: IO ()
main = print (evalState (step_0 (Node_0 2 [Leaf_0 'x'])) Map.empty)

-- part
data Tree_0 a = Leaf_0 a | Node_0 { weight_0 :: Int, children_0 :: [Tree_0 a] } deriving (Eq, Ord, Show)

instance Sized (Tree_0 a) where
  size (Leaf_0 _) = 1
  size tree = weight_0 tree + sum (map size (children_0 tree))

step_0 :: (MonadState (Map.Map String Int) m, Show a) => Tree_0 a -> m Int
step_0 tree = do
  old <- gets (Map.findWithDefault 0 (show tree))
  let new = old + size tree + inferred_0 4
  when (new > 3) (modify (Map.insert "seen" new))
  return new

inferred_0 x = go x 0
  where
    go 0 total = total
    go k total
      | even k = go (k - 1) (total + k - 1)
      | otherwise = go (k - 1) (total + 2)

