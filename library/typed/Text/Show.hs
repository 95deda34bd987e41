module Text.Show (Show (..), ShowS, shows, showChar, showString, showParen, showListWith) where

import Lsm.Base (showsEach)

showListWith :: (a -> ShowS) -> [a] -> ShowS
showListWith element xs = showsEach '[' ']' (map element xs)
