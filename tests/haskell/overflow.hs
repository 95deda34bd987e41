-- Only a quotient that does not fit is an error.
import Control.Exception
import Data.Int

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\e -> show (e :: ArithException)) show

main :: IO ()
main = do
  mapM_ attempt [minBound `op` (-1 :: Int) | op <- [div, quot, mod, rem]]
  mapM_ attempt [minBound `op` (-1 :: Int8) | op <- [div, quot, mod, rem]]
  mapM_ attempt [x `div` (-1) | x <- [maxBound, 0, 7 :: Int]]
  attempt (negate minBound :: Int, abs minBound :: Int, maxBound + 1 :: Int)
