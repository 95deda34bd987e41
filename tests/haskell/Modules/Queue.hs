-- A queue whose constructor is hidden.
module Modules.Queue (Queue, Container (..), Size (..), empty, pop, (|>)) where

infixl 5 |>

data Queue a = Queue [a] [a]
newtype Size = Size { count :: Int } deriving Show

class Container f where
  contents :: f a -> [a]
  size :: f a -> Size
  size = Size . length . contents

instance Container Queue where contents (Queue front back) = front ++ reverse back

empty :: Queue a
empty = Queue [] []

(|>) :: Queue a -> a -> Queue a
Queue front back |> x = Queue front (x : back)

pop :: Queue a -> Maybe (a, Queue a)
pop queue = case contents queue of
  [] -> Nothing
  x : rest -> Just (x, Queue rest [])
