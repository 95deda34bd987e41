-- Generators whose lists do not depend on those around them, across collections.
import Control.Exception
import Data.List (sort, tails)

strings :: String -> Int -> [String]
strings _ 0 = [""]
strings letters n = [c : rest | c <- letters, rest <- strings letters (n - 1)]

-- The list of `y` depends on `x` only through a binding or a pattern.
throughLet, throughPattern :: Int -> Int
throughLet n = sum [x * y | x <- [1 .. n], let k = x + 1, y <- replicate k 2]
throughPattern n = sum [y | Just k <- map Just [1 .. n], odd k, y <- reverse [1 .. k]]

triples :: [Int] -> Int
triples xs = sum [a * b + c | a <- xs, even a, b <- sort xs, b /= a, c <- reverse xs]

data Choice = Leaf Int | Or Choice Choice | Plus Choice Choice | Input

outcomes :: Choice -> Int -> [Int]
outcomes (Leaf k) _ = [k]
outcomes Input x = [x]
outcomes (Or a b) x = outcomes a x ++ outcomes b x
outcomes (Plus a b) x = [u + v | u <- outcomes a x, v <- outcomes b x]

failing :: Int -> [Int]
failing n = n : if n > 2 then error "too far" else failing (n + 1)

knotted :: [Int]
knotted = 1 : 2 : [x + y | x <- [10, 20], y <- take 2 knotted]

main :: IO ()
main = do
  print (strings "ab" 3, length (concat (strings "abcde" 7)))
  print (throughLet 300, throughPattern 500, triples [60, 59 .. 1])
  let choice = Plus (Or Input (Leaf 1)) (Plus (Or (Leaf 2) Input) (Or Input (Leaf 3)))
  print (sum [sum (outcomes choice x) | x <- [1 .. 20000]])
  print [x + y | x <- [] :: [Int], y <- failing 5 `seq` undefined]
  print (take 3 [x + y | x <- [1, 2], y <- failing 1])
  try (evaluate (sum [x + y | x <- [1, 2], y <- failing 1])) >>= either (\(ErrorCall text) -> putStrLn text) print
  print (take 4 [(x, y) | x <- "ab", y <- iterate (* 2) (1 :: Int)], knotted)
  print (length [() | _ <- [1 .. 3 :: Int], _ <- tails [1 .. 200000 :: Int]])
