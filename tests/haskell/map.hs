-- Data.Map: the bias of each operation, and the order of its keys.
import qualified Data.Map as M

m, n :: M.Map Int String
m = M.fromList [(3, "c"), (-2, "a"), (1, "b")]
n = M.fromList [(1, "B"), (4, "D")]

twice :: [(Int, String)]
twice = [(1, "a"), (1, "b"), (1, "c"), (2, "d")]

keyed :: Int -> String -> String -> String
keyed k a b = show k ++ a ++ b

oddKey :: Int -> String -> Maybe String
oddKey k v = if odd k then Just (shows k v) else Nothing

each :: [M.Map Int String] -> IO ()
each = print . map M.toList

main :: IO ()
main = do
  print (M.singleton 1 'a', m, M.fromListWith (++) twice, M.fromListWithKey keyed twice, M.fromList twice)
  print [M.fromAscList twice, M.fromAscListWith (++) twice, M.fromAscListWithKey keyed twice]
  print (M.fromDistinctAscList [(1, 'a')], M.fromSet negate (M.keysSet m), M.size m, M.null m, M.null M.empty)
  print (M.lookup 2 m, M.member 1 m, M.notMember 1 m, M.findWithDefault "?" 2 m, m M.! 1, m M.!? 3)
  print [fst <$> f k m | f <- [M.lookupLT, M.lookupLE, M.lookupGT, M.lookupGE], k <- [-2, 3]]
  print (M.findMin m, M.findMax m, M.lookupMin m, M.lookupMax (m M.\\ m), M.deleteMin m, M.deleteMax m)
  print (M.isSubmapOf m m, M.isSubmapOfBy (<) m n, M.isProperSubmapOfBy (==) (M.deleteMin m) m, M.disjoint m n)
  each [f k m | f <- [(`M.insert` "x"), \k -> M.insertWith (++) k "x", \k -> M.insertWithKey keyed k "x"], k <- [1, 2]]
  each [f k m | f <- [M.delete, M.adjust ('x' :), M.adjustWithKey shows, M.update (const Nothing)], k <- [1, 2]]
  each [f k m | f <- [M.updateWithKey oddKey, M.alter (maybe (Just "new") (const Nothing))], k <- [-2, 1, 2]]
  print (M.insertLookupWithKey keyed 1 "x" m, M.updateLookupWithKey oddKey 1 m, M.updateLookupWithKey oddKey (-2) m)
  each (M.alterF (\old -> [Nothing, old <> Just "x"]) 1 m)
  each (map ($ m) [M.updateMin (Just . ('x' :)), M.updateMax (const Nothing), M.updateMinWithKey oddKey])
  print (M.updateMaxWithKey oddKey m, M.minView m, M.maxView m, M.minViewWithKey m, M.maxViewWithKey m)
  print (M.deleteFindMin m, M.deleteFindMax m)
  each [M.union m n, M.intersection m n, M.difference m n, M.unionWith (++) m n, M.unionWithKey keyed m n, n <> m]
  each [M.unions [n, m], M.unionsWith (++) [m, n, m], M.intersectionWith (++) m n, M.intersectionWithKey keyed m n]
  each [M.differenceWith (\a b -> Just (a ++ b)) m n, M.differenceWithKey (\k _ -> oddKey k) m n, mempty]
  each [M.mergeWithKey (\k a b -> Just (keyed k a b)) id (const M.empty) m n, M.restrictKeys m (M.keysSet n)]
  each [M.withoutKeys m (M.keysSet n), M.map ('x' :) m, M.mapWithKey shows m, M.mapKeys signum m]
  each [M.mapKeysWith (++) signum m, M.mapKeysMonotonic (* 2) m, M.mapMaybe (oddKey 1) m, M.mapMaybeWithKey oddKey m]
  print (M.mapAccum (\s v -> (s ++ v, s)) "" m)
  print [f (\s k _ -> (s + k, s)) 0 m | f <- [M.mapAccumWithKey, M.mapAccumRWithKey]]
  print (M.mapEither (\v -> if v < "b" then Left v else Right 0) m)
  print (M.mapEitherWithKey (\k _ -> Left k :: Either Int ()) m)
  print (M.filter (> "a") m, M.filterWithKey (\k _ -> k < 0) m, M.partition (> "a") m)
  print (M.partitionWithKey (const . odd) m)
  print (M.split 1 m, M.splitLookup 1 m, M.unions (M.splitRoot m) == m, M.traverseWithKey (\k v -> ([k], v)) m)
  print ([f (++) "." m | f <- [M.foldr, M.foldr', M.foldl, M.foldl']], M.foldMapWithKey shows m)
  print ([f keyed "." m | f <- [M.foldrWithKey, M.foldrWithKey']], M.keys m, M.elems m, M.assocs m, M.toDescList m)
  print ([f (flip keyed) "." m | f <- [M.foldlWithKey, M.foldlWithKey']], M.toAscList m, concat m, length m, m < n)
  print (traverse (\v -> (v, ())) m, fmap length m, read (show m) == m, Just n)
  print [M.fromDescList (reverse twice), M.fromDescListWith (++) (reverse twice)]
  print (M.fromDescListWithKey keyed (reverse twice))
  print (M.fromDistinctDescList [(2, 'a'), (1, 'b')], M.valid m, M.isProperSubmapOf m m, M.elemAt 1 m)
  print (M.lookupIndex 2 m, M.findIndex 3 m, M.deleteAt 0 m, M.updateAt oddKey 1 m, M.take 1 m, M.drop 2 m)
  print (M.splitAt 1 m, M.takeWhileAntitone (< 1) m, M.dropWhileAntitone (< 1) m, M.spanAntitone (< 2) m)
  print (M.compose m (M.fromList [('a', 1), ('b', 2)]), M.traverseMaybeWithKey (\k v -> ([k], oddKey k v)) m)
