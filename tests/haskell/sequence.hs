-- Data.Sequence.
import Control.Applicative
import Data.Foldable (toList)
import Data.Sequence (Seq (..), ViewL (..), ViewR (..), (<|), (><), (|>))
import qualified Data.Sequence as S

s :: Seq Int
s = S.fromList [3, 1, 4, 1, 5]

ends :: Seq a -> [a]
ends Empty = []
ends (a :<| (_ :|> b)) = [a, b]
ends (a :<| _) = [a]

main :: IO ()
main = do
  print (0 <| (s |> 9), s >< S.singleton 2, S.fromFunction 3 negate, S.replicate 2 'a', S.iterateN 3 (* 2) 1)
  print (S.replicateA 2 "ab", S.replicateM 2 (Just 1), S.unfoldr (\n -> if n > 2 then Nothing else Just (n, n + 1)) 0)
  print (S.length s, S.null S.empty, S.viewl s, S.viewr s)
  print (S.viewl (S.drop 9 s) == EmptyL, S.viewr (S.take 0 s) == EmptyR)
  print (map (ends . (`S.take` s)) [0, 1, 5], 1 :<| (Empty :|> 2), S.lookup (-1) s, s S.!? 4, S.index s 2)
  print (S.findIndicesL odd s, S.findIndicesR odd s, S.findIndexL odd s, S.findIndexR (> 9) s, S.elemIndexL 1 s)
  print (S.elemIndexR 1 s, S.elemIndicesL 1 s, S.elemIndicesR 1 s)
  print [toList (f i s) | f <- [(`S.update` 0), S.adjust negate, S.adjust' negate], i <- [-1, 2, 5]]
  print [toList (f i s) | f <- [S.deleteAt, (`S.insertAt` 0), S.take, S.drop], i <- [-1, 2, 9]]
  print (S.splitAt 2 s, S.chunksOf 2 s, S.inits (S.take 2 s), S.tails (S.take 2 s))
  print [f odd s | f <- [S.spanl, S.spanr, S.breakl, S.breakr, S.partition]]
  print [toList (f odd s) | f <- [S.takeWhileL, S.takeWhileR, S.dropWhileL, S.dropWhileR, S.filter]]
  print [toList (f s) | f <- [S.reverse, S.intersperse 0, S.sort, S.unstableSort, S.sortOn even, S.mapWithIndex (*)]]
  print [toList (f s) | f <- [S.sortBy (flip compare), S.unstableSortBy compare, S.scanl (-) 0, S.scanr (-) 0]]
  print (S.scanl1 (-) s, S.scanr1 (-) s, S.traverseWithIndex (\i x -> ([i], x)) s, S.foldMapWithIndex replicate s)
  print (S.foldlWithIndex (\r i x -> (i, x) : r) [] s, S.foldrWithIndex (\i x r -> (i, x) : r) [] s)
  print (S.unzip (S.zip s (S.drop 3 s)), S.zipWith (+) s s, S.zip3 s s (pure 'a'), S.zipWith3 (,,) s (pure 1) s)
  print (s < S.drop 1 s, s <> mempty == s, sum s, traverse Just s, s >>= S.replicate 2, pure succ <*> s, empty <|> s)
  print (S.length (S.fromList [undefined]), S.length (fmap undefined s), Just s)
