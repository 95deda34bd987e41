module Data.Tuple (swap, fst, snd, curry, uncurry) where

swap :: (a, b) -> (b, a)
swap (a, b) = (b, a)
