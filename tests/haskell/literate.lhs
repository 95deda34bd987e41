A literate program: only the lines after a bird track are code.

> import Data.List (sort)

This line is prose, and so is this one: main = undefined

> median :: Ord a => [a] -> a
> median xs = sorted !! (length xs `div` 2)

A definition may go on after a remark.

>   where sorted = sort xs

> main :: IO ()
> main = do
>   print (median [3, 1, 2])
>   print (median "literate")
