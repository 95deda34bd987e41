-- A program with its own modules: export lists, re-exports, qualified names and instances from elsewhere.
module Main (main) where

import Modules.Queue (Container (..), Queue, Size (Size), (|>))
import qualified Modules.Queue as Q
import Modules.Report hiding (title)
import qualified Modules.Report
import Prelude hiding (lookup)

title, lookup :: String
title = "main"
lookup = "mine"

instance Container Maybe where contents = maybe [] pure

queue :: Queue Int
queue = Q.empty |> 1 |> 1 + 1 |> 3

main :: IO ()
main = do
  print (title, Main.title, Modules.Report.title, lookup)
  print (queue, fmap fst (Q.pop queue), fmap fst (pop (Q.empty Q.|> 'a')), size queue, (Size 1) { Q.count = 2 })
  putStrLn (report queue ++ report (Just 'x'))
