-- Overloaded functions at many instances, some of which arise only as the program runs.
import GHC.Stack (HasCallStack)

data Nest a = Flat a | Deeper (Nest [a])

nest :: Int -> a -> Nest a
nest 0 x = Flat x
nest n x = Deeper (nest (n - 1) [x])

describe :: Show a => Nest a -> String
describe (Flat x) = show x
describe (Deeper inner) = describe inner

-- Each call leads to two larger types.
grow :: Show a => [Bool] -> a -> String
grow [] x = show x
grow (True : rest) x = grow rest (Just x)
grow (False : rest) x = grow rest [x]

mean :: (HasCallStack, Fractional a) => [a] -> a
mean [] = error "no values"
mean xs = sum xs / fromIntegral (length xs)

powers :: Num a => [a]
powers = iterate (* 2) 1

main :: IO ()
main = do
  mapM_ (putStrLn . describe . (`nest` 'x')) [0, 3, 40]
  putStrLn (grow (take 45 (cycle [True, False, False])) (1 :: Int))
  print (mean [1, 2, 4 :: Double], mean [1, 2, 4 :: Rational])
  print (powers !! 64 :: Int, powers !! 64 :: Integer, powers !! 64 :: Double)
