-- Foldable, Traversable, Applicative and Control.Monad, with the order of their effects.
import Control.Applicative
import Control.Monad
import Control.Monad.Fix
import Data.Foldable
import Data.Functor
import Data.Traversable

data Pair a = Pair a a deriving Show

instance Functor Pair where fmap = fmapDefault
instance Foldable Pair where foldMap = foldMapDefault
instance Traversable Pair where traverse f (Pair a b) = Pair <$> f a <*> f b

note :: a -> ([a], a)
note x = ([x], x)

p :: Pair Int
p = Pair 1 2

main :: IO ()
main = do
  print (fold (Pair "a" "b"), foldMap show p, foldMap' show p, toList p, null p, length p, elem 2 p, notElem 2 p)
  print [foldr (-) 0 p, foldr' (-) 0 p, foldl (-) 0 p, foldl' (-) 0 p, foldr1 (-) p, foldl1 (-) p, sum p, product p]
  print (maximum p, minimum p, maximumBy (\_ _ -> EQ) p, minimumBy (\_ _ -> EQ) p, find even p, concatMap show p)
  print (length (1, 2), sum (Just 3), toList (Left 1 :: Either Int ()), and Nothing, concat (Right "a"))
  print (foldlM (\a x -> note (a + x)) 0 p, foldrM (\x a -> note (a + x)) 0 p, for_ p note, traverse_ note p)
  print (sequenceA_ (fmap note p), asum [Nothing, Just 1, undefined], msum (Pair "a" "b"), for p note, forM p note)
  print (sequenceA (Pair "ab" "c"), sequence (Just [1, 2]), mapM note (1, 2), mapAccumR (\s x -> (s + x, s)) 0 p)
  print (p $> 'a', 'b' <$ p, p <&> succ, void p, note 1 <* note 2, note 1 *> note 2, [1, 2] <**> [succ, negate])
  print (liftA succ [1], liftA2 (+) [1, 2] [10, 20], liftA3 (,,) "a" "b" "cd", optional [1], empty <|> Just 1)
  print (ZipList [succ, negate] <*> ZipList [1 ..], ZipList "a" <|> ZipList "xyz", take 2 (getZipList (pure 1)))
  print (some Nothing :: Maybe [()], many [] :: [[()]], ((+) <*> (* 2)) 3, (succ >>= (,)) 1, join (+) 4)
  print (when False Nothing, unless False Nothing, forever Nothing :: Maybe (), join [[1], [2]], guard True :: [()])
  print ((note >=> note . succ) 1, (note <=< note . succ) 1, succ <$!> Just 1, note =<< note 1, mfilter odd (Just 2))
  print (foldM (\a x -> [a, a + x]) 0 p, foldM_ (const note) 0 p, replicateM 2 "ab", replicateM_ (-1) (note 1))
  print (filterM (const [True, False]) "ab", zipWithM (\a b -> note (a + b)) [1, 2] [3 ..])
  print (zipWithM_ (const note) "a" "b")
  print (mapAndUnzipM (\x -> Just (x, -x)) [1, 2], liftM succ [1], liftM2 (,) "ab" "c", ap [succ] "a", mplus mzero "a")
  print (liftM3 (,,) "a" "b" "c", liftM4 (,,,) "a" "b" "c" "d", liftM5 (,,,,) "a" "b" "c" "d" "ef")
  print (do { Just x <- [Nothing, Just 1]; return x }, fail "no" :: Maybe (), Left 1 >> Left 2 :: Either Int ())
  print (take 2 <$> mfix (Just . (1 :)), map (take 2) (mfix (\r -> [1 : r, 2 : r])), take 2 (mfix (\r x -> x : r) 1))
  mfix (return . (1 :)) >>= print . take 2
  (fail "first" <|> putStrLn "second") >> (putStr "a" <> putStrLn "b") >> mempty
