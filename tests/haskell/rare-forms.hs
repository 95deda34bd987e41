-- Forms that few programs use: views in records, coercions, polymorphic parameters and fields that types share.
{-# LANGUAGE DerivingVia, DuplicateRecordFields, GADTs, RankNTypes, ScopedTypeVariables, ViewPatterns #-}
import Data.Coerce (coerce)
import Data.Monoid (Sum (..))

data Pair = Pair { size :: Int, change :: Int -> Int }
data Box = Box { size :: Double } deriving Show

data Joined where
  (:+) :: Int -> Int -> Joined
  deriving Show
infixl 6 :+

newtype Score = Score Int deriving Show deriving (Semigroup, Monoid) via Sum Int
newtype Rose = Rose [Rose]
newtype Church = Church (forall a. (a -> a) -> a -> a)

step :: Int -> Int
step = (* 100)

changed :: Pair -> Int
changed Pair { change = step, size = (step -> result) } = result

onBoth (f :: forall a. [a] -> [a]) = (f "ab", f [True, False])

main :: IO ()
main = do
  print (changed (Pair 1 succ), Box { size = 2 }, 1 :+ 2)
  print (onBoth reverse, (\(f :: forall a. a -> a) -> (f 'a', f ())) id)
  let Church twice = Church (\f -> f . f)
  print (twice succ 'a', twice tail "abc")
  print (foldMap Score [1 .. 4], coerce [Score 1] :: [Int], length (coerce (Rose [Rose []]) :: [[Rose]]))
  let nan = Just (0 / 0 :: Double)
  print (nan < nan, nan > nan, nan <= nan, nan >= Just 1, (1, 'b') < (1, 'c'), Left 1 >= Right 'a')
  print (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
  print (map (1 * 2 +) [3], map (+ 1 * 2) [3], map (subtract 1 . negate $) [3])
