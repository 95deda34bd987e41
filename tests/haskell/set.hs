-- Data.Set.
import Data.Semigroup (Arg (..))
import qualified Data.Set as S

s, t :: S.Set Int
s = S.fromList [3, -2, 1, 3, 8]
t = S.fromAscList [1, 1, 4]

each :: [S.Set Int] -> IO ()
each = print . map S.toList

main :: IO ()
main = do
  print (s, Just t, S.size s, S.null S.empty, S.member 1 s, S.notMember 1 s, read (show s) == s, compare s t)
  each [S.singleton 1, S.fromDistinctAscList [1, 2], S.insert 0 s, S.insert 1 s, S.delete 1 s, S.delete 0 s]
  print [f a s | f <- [S.isSubsetOf, S.isProperSubsetOf, S.disjoint], a <- [S.empty, s, t]]
  print [f k s | f <- [S.lookupLT, S.lookupLE, S.lookupGT, S.lookupGE], k <- [-2, 2, 8]]
  print (S.findMin s, S.findMax s, S.minView s, S.maxView (s S.\\ s), S.deleteFindMin s, S.deleteFindMax s)
  each [S.deleteMin s, S.deleteMax s, S.deleteMin S.empty, S.union s t, S.intersection s t, S.difference s t]
  each [S.unions [s, t], S.unions [], s <> t, mempty, S.map (`div` 4) s, S.mapMonotonic (* 2) s, S.filter odd s]
  print (S.partition odd s, S.split 1 s, S.splitMember 1 s, S.splitMember 2 s, S.unions (S.splitRoot s) == s)
  print ([f (-) 0 s | f <- [S.foldr, S.foldr', S.fold, S.foldl, S.foldl']], S.toAscList s, S.toDescList s, S.elems s)
  each ([S.fromDescList [2, 2, 1], S.fromDistinctDescList [2, 1], S.deleteAt 1 s] ++ S.alterF (\b -> [b, not b]) 1 s)
  print (S.powerSet t, S.cartesianProduct t t, S.disjointUnion t (S.singleton 'a'), S.valid s)
  print (S.lookupMin s, S.lookupMax s, S.elemAt 1 s, S.lookupIndex 2 s, S.findIndex 8 s, S.splitAt 1 s)
  each [S.take 2 s, S.drop (-1) s, S.takeWhileAntitone (< 2) s, S.dropWhileAntitone (< 2) s]
  print (S.spanAntitone (< 2) s, sum s, length s, minimum s, maximum s, elem 3 s, foldMap show s)
  let { a = S.singleton (Arg 1 'a'); b = S.singleton (Arg 1 'b') }
  print (S.union a b, S.intersection a b, S.insert (Arg 1 'c') a, S.fromList [Arg 1 'a', Arg 1 'b'])
