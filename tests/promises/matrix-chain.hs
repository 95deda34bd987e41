-- Optimal matrix-chain multiplication, bottom-up in an unboxed ST array.
-- expect 80: 1041145
-- expect 120: 1581035
import Control.Monad (forM_, when)
import Data.Array.ST
import Data.Array.Unboxed
import System.Environment (getArgs)

dimensions :: Int -> UArray Int Int
dimensions n = listArray (0, n) [5 + (i * i * 31 + i * 17) `mod` 97 | i <- [0 .. n]]

costs :: UArray Int Int -> UArray (Int, Int) Int
costs dims = runSTUArray $ do
  let (_, n) = bounds dims
  table <- newArray ((1, 1), (n, n)) 0
  forM_ [2 .. n] $ \len ->
    forM_ [1 .. n - len + 1] $ \i -> do
      let j = i + len - 1
      writeArray table (i, j) maxBound
      forM_ [i .. j - 1] $ \k -> do
        left <- readArray table (i, k)
        right <- readArray table (k + 1, j)
        best <- readArray table (i, j)
        let cost = left + right + dims ! (i - 1) * dims ! k * dims ! j
        when (cost < best) $ writeArray table (i, j) cost
  return table

result :: Int -> Int
result n = costs (dimensions n) ! (1, n)

main :: IO ()
main = do
  [n] <- getArgs
  print (result (read n))
