-- Pipelines become loops, and are as lazy and as strict as the lists that they stand for.
import Control.Exception
import Data.List (foldl')

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= either (\(ErrorCall why) -> putStrLn why) print

main :: IO ()
main = do
  let n = 12 :: Int
  print (sum [a * b | a <- [1 .. n], b <- [a .. n], even (a + b)], product (map (+ 1) [1 .. 20 :: Integer]))
  print (length (filter odd (concatMap (\k -> [k, k - 2 .. 0]) [1 .. n])), concat [[k .. 3] | k <- [0 .. 4 :: Int]])
  print (foldl' (flip (:)) [] [c | Just c <- [Just 'a', Nothing, Just 'b'], let d = succ c, d /= 'x'])
  print ([k | k <- [maxBound - 1 .. maxBound :: Int]], [k | k <- [minBound + 1, minBound .. minBound :: Int]])
  print (take 3 [k | k <- [5, 5 .. n]], [k | k <- [5, 5 .. 4 :: Int]], [k | k <- [n, n - 5 .. 0]], sum [k | k <- [n .. 1]])
  print (any (> 3) [k | k <- [1 :: Int ..]], all (< 3) (map (* 2) [1 .. maxBound :: Int]), or [k == n | k <- [1 .. n]])
  print (and [k > 0 | k <- [1 .. n]], length [undefined | _ <- [1 .. n]], length (map undefined [1 .. n]))
  print (take 2 (concatMap (\k -> k : undefined) [1 .. n] `seq` [k | k <- 1 : 2 : undefined :: [Int]]))
  print (any undefined [k | k <- [1 .. 0 :: Int]], sum [sum [a * b | b <- [1 .. a]] | a <- [1 .. n]])
  attempt (foldl' (\_ k -> k) (error "the start") [k | k <- [1 .. n]])
  attempt (foldl' (\_ k -> if k == 2 then error "a total" else k) 0 [k | k <- [1 .. n]])
  attempt (sum [if k == 3 then error "an element" else k | k <- [1 .. n]])
  attempt (length [k | k <- [1 .. error "a bound" :: Int]])
  print (zip [0 :: Int ..] "abc", zip "ab" [-1 :: Integer ..], zipWith replicate [1 ..] "abc", zipWith (-) [9, 9] [n ..])
  print (sum [i * k | (i, k) <- zip [1 ..] [n, n - 1 .. 1], odd i], take 2 (zipWith (-) (5 : 7 : undefined) [3 :: Int ..]))
  print (length (zipWith undefined [0 :: Int ..] [undefined, undefined]), zip [0.5 :: Double ..] "ab", zip [0 :: Int, 2 ..] "ab")
  print (zip [maxBound - 1 :: Int ..] "abc", zip [9223372036854775807 :: Int ..] "ab", last (zip [0 :: Int ..] [1 .. 100 * n]))
  print (length (filter id [n > 1, False, even n]), any (> 1) (map (+ 1) [n, undefined]), sum (concatMap (\k -> [k, k]) [n, 1]))
  attempt (length (zip [0 :: Int ..] ('a' : error "a numbered list")))
  print (take 4 [(a, b) | a <- [1 :: Integer ..], b <- [1 .. a], odd (a + b)], map (* 2) [-3 :: Int ..] !! 1000, all (< n) [0 ..])
  print (take 3 [(c, k) | c <- "ab", k <- [7 :: Int ..]], takeWhile (< 20) (concatMap (\k -> [k, k * k]) [2 :: Integer ..]))
