-- Data.Map.Merge.Lazy with each new value evaluated before it is stored.
module Data.Map.Merge.Strict (module Data.Map.Merge.Strict, module Shared) where

import qualified Data.Map.Merge.Lazy as Lazy
import Lsm.Merge as Shared hiding (WhenMatched'Of, WhenMissing'Of)

preserveMissing' :: Applicative f => WhenMissing f k x x
preserveMissing' = mapMissing (\_ x -> x)

mapMissing :: Applicative f => (k -> x -> y) -> WhenMissing f k x y
mapMissing f = mapMaybeMissing (\k x -> Just (f k x))

mapMaybeMissing :: Applicative f => (k -> x -> Maybe y) -> WhenMissing f k x y
mapMaybeMissing f = traverseMaybeMissing (\k x -> pure (f k x))

traverseMissing :: Applicative f => (k -> x -> f y) -> WhenMissing f k x y
traverseMissing f = traverseMaybeMissing (\k x -> fmap Just (f k x))

traverseMaybeMissing :: Applicative f => (k -> x -> f (Maybe y)) -> WhenMissing f k x y
traverseMaybeMissing f = Lazy.traverseMaybeMissing (\k x -> fmap (>>= (Just $!)) (f k x))

zipWithMatched :: Applicative f => (k -> x -> y -> z) -> WhenMatched f k x y z
zipWithMatched f = zipWithMaybeMatched (\k x y -> Just (f k x y))

zipWithMaybeMatched :: Applicative f => (k -> x -> y -> Maybe z) -> WhenMatched f k x y z
zipWithMaybeMatched f = zipWithMaybeAMatched (\k x y -> pure (f k x y))

zipWithAMatched :: Applicative f => (k -> x -> y -> f z) -> WhenMatched f k x y z
zipWithAMatched f = zipWithMaybeAMatched (\k x y -> fmap Just (f k x y))

zipWithMaybeAMatched :: Applicative f => (k -> x -> y -> f (Maybe z)) -> WhenMatched f k x y z
zipWithMaybeAMatched f = Lazy.zipWithMaybeAMatched (\k x y -> fmap (>>= (Just $!)) (f k x y))
