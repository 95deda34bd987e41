-- Data.Monoid and Data.Semigroup.
import Data.List.NonEmpty (NonEmpty (..))
import Data.Monoid
import Data.Semigroup (Arg (..), Max (..), Min (..), mtimesDefault, sconcat, stimes, stimesMonoid)
import qualified Data.Semigroup as S

xs :: [Int]
xs = [3, 1, 4]

main :: IO ()
main = do
  print (foldMap Sum xs, foldMap Product xs, foldMap (Any . even) xs, foldMap (All . even) xs)
  print (foldMap (First . Just) xs, foldMap (Last . Just) xs, foldMap (Dual . show) xs)
  print (appEndo (foldMap (Endo . (-)) xs) 0)
  print (mempty :: (Sum Int, Product Int, Any, All), mempty :: (First (), Last (), Dual String))
  print (getAlt (foldMap (Alt . Just) xs), getAp (foldMap (Ap . Just . show) xs), getAlt mempty :: [()])
  print (Alt (Just 1), Ap [1])
  print (Sum 2 * 3 - 1, succ <$> Product 1, (+) <$> Sum 1 <*> pure 2, Product 2 <* Product 3, sum (Sum 3), Sum 1 < 2)
  print (read "Sum {getSum = -1}" :: Sum Int, maxBound :: Any, First (Just 1) >>= pure . succ, fmap succ (Dual 1))
  print (EQ <> GT <> undefined, Just "a" <> Nothing <> Just "b", Left 1 <> Right 2 <> Right 3, (show <> show) 1)
  print (mconcat ["a", "b"], mappend ("a", Sum 1) ("b", Sum 2), getAny (foldMap (Any . even) [1 ..]))
  print (getFirst (foldMap (First . Just) [1 ..]), take 3 (mconcat (repeat "a")))
  print (foldMap Min xs, foldMap Max xs, mempty :: Max Bool, S.First 1 <> S.First 2, S.Last 1 <> S.Last 2)
  print (Min (Arg 1 'a') <> Min (Arg 1 'b'), Max (Arg 1 'a') <> Max (Arg 1 'b'), Arg 1 'a' == Arg 1 'b')
  print (max (Arg 1 'a') (Arg 1 'b'), min (Arg 1 'a') (Arg 1 'b'), succ <$> Arg 1 2, succ <$> Min 1, Max 1 + 2)
  print (sconcat ("a" :| ["b"]), stimes 3 "ab", stimes 0 "ab", mtimesDefault 0 "a", stimesMonoid 2 "a")
  print (stimes (10 ^ 12) (Sum 2), stimes 5 (Max 1), stimes 3 (Just "a"))
