-- Which operations of Data.Map.Strict evaluate the values that they store.
import Control.Exception
import qualified Data.Map.Strict as M

m :: M.Map Int Int
m = M.fromList [(1, 1), (2, 2)]

twice :: [(Int, Int)]
twice = [(1, 1), (1, 2)]

u :: Int
u = error "evaluated"

forces :: [M.Map Int Int] -> IO ()
forces maps = mapM (try . evaluate) maps >>= print . map (either (\(ErrorCall _) -> True) (const False))

main :: IO ()
main = do
  let { f1 _ = u; f2 _ _ = u; f3 _ _ _ = u; j1 _ = Just u; j2 _ _ = Just u }
  forces [M.singleton 1 u, M.insert 1 u m, M.insertWith f2 1 0 m, M.insertWithKey f3 1 0 m, M.adjust f1 1 m]
  forces [M.adjustWithKey f2 1 m, M.update j1 1 m, M.updateWithKey j2 1 m, M.alter j1 1 m]
  forces [head (M.alterF (pure . j1) 1 m)]
  forces [snd (M.insertLookupWithKey f3 1 0 m), snd (M.updateLookupWithKey j2 1 m), M.fromSet f1 (M.keysSet m)]
  forces [M.updateMin j1 m, M.updateMax j1 m, M.updateMinWithKey j2 m, M.updateMaxWithKey j2 m]
  forces [M.fromList [(1, u)], M.fromListWith f2 twice, M.fromListWithKey f3 twice, M.fromDistinctAscList [(1, u)]]
  forces [M.fromAscList [(1, u)], M.fromAscListWith f2 twice, M.fromAscListWithKey f3 twice, M.unionsWith f2 [m, m]]
  forces [M.unionWith f2 m m, M.unionWithKey f3 m m, M.intersectionWith f2 m m, M.intersectionWithKey f3 m m]
  forces [M.differenceWith j2 m m, M.differenceWithKey (const j2) m m]
  forces [M.map f1 m, M.mapWithKey f2 m, M.mapMaybe j1 m, M.mapMaybeWithKey j2 m, fmap f1 m]
  forces [fst (M.mapEither (Left . f1) m), snd (M.mapEitherWithKey (\_ -> Right . f1) m), M.mapKeysWith f2 (* 0) m]
  forces [snd (M.mapAccum (\s _ -> (s, u)) 0 m), head (M.traverseWithKey (\_ _ -> [u]) m)]
  forces [snd (M.mapAccumWithKey (\s _ _ -> (s, u)) 0 m), snd (M.mapAccumRWithKey (\s _ _ -> (s, u)) 0 m)]
  forces [M.fromDescList [(1, u)], M.fromDescListWith f2 twice, M.fromDescListWithKey f3 twice, M.updateAt j2 0 m]
  forces [M.fromDistinctDescList [(1, u)], head (M.traverseMaybeWithKey (\_ _ -> [Just u]) m)]
