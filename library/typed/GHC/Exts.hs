module GHC.Exts (module GHC.Exts, Down (..), IsString (..)) where

import Data.List (sortOn)
import qualified Data.List.NonEmpty as NonEmpty
import Data.Ord
import Data.String

sortWith :: Ord b => (a -> b) -> [a] -> [a]
sortWith = sortOn

groupWith :: Ord b => (a -> b) -> [a] -> [[a]]
groupWith key xs = map NonEmpty.toList (NonEmpty.groupAllWith key xs)

the :: HasCallStack => Eq a => [a] -> a
the [] = error "GHC.Exts.the: empty list"
the (x : xs) = if all (== x) xs then x else error "GHC.Exts.the: non-identical list"
