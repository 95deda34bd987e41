-- What the lazy and the strict merging of maps have in common.
module Lsm.Merge where

import Data.Functor.Identity
import qualified Data.Map as Map
import Lsm.Base (Map (..))
import Lsm.Tree (glue, link)

-- It has a way for one entry, and one for a whole map, which may take less than a step for each.
data WhenMissing f k x y = WhenMissing'Of (k -> x -> f (Maybe y)) (Map k x -> f (Map k y))
newtype WhenMatched f k x y z = WhenMatched'Of (k -> x -> y -> f (Maybe z))

type SimpleWhenMissing = WhenMissing Identity
type SimpleWhenMatched = WhenMatched Identity

runWhenMissing :: WhenMissing f k x y -> k -> x -> f (Maybe y)
runWhenMissing (WhenMissing'Of one _) = one

runWhenMatched :: WhenMatched f k x y z -> k -> x -> y -> f (Maybe z)
runWhenMatched (WhenMatched'Of both) = both

dropMissing :: Applicative f => WhenMissing f k x y
dropMissing = WhenMissing'Of (\_ _ -> pure Nothing) (\_ -> pure Map.empty)

preserveMissing :: Applicative f => WhenMissing f k x x
preserveMissing = WhenMissing'Of (\_ x -> pure (Just x)) pure

filterMissing :: Applicative f => (k -> x -> Bool) -> WhenMissing f k x x
filterMissing p = filterAMissing (\k x -> pure (p k x))

filterAMissing :: Applicative f => (k -> x -> f Bool) -> WhenMissing f k x x
filterAMissing p = WhenMissing'Of one (Map.traverseMaybeWithKey one)
  where one k x = fmap (\keep -> if keep then Just x else Nothing) (p k x)

merge :: Ord k => SimpleWhenMissing k a c -> SimpleWhenMissing k b c -> SimpleWhenMatched k a b c
  -> Map k a -> Map k b -> Map k c
merge left right both a b = runIdentity (mergeA left right both a b)

-- The effects are in the order of the keys.
mergeA :: (Applicative f, Ord k) => WhenMissing f k a c -> WhenMissing f k b c -> WhenMatched f k a b c
  -> Map k a -> Map k b -> f (Map k c)
mergeA (WhenMissing'Of left allLeft) (WhenMissing'Of _ allRight) (WhenMatched'Of both) = go
  where
    go Map'Tip b = allRight b
    go a Map'Tip = allLeft a
    go (Map'Bin _ k x low high) b = case Map.splitLookup k b of
      (below, found, above) -> join k <$> go low below <*> maybe (left k x) (both k x) found <*> go high above
    join k low middle high = maybe (glue low high) (\z -> link k z low high) middle
