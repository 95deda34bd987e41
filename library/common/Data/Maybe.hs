module Data.Maybe (module Data.Maybe, Maybe (..), maybe) where

isJust, isNothing :: Maybe a -> Bool
isJust m = maybe False (\_ -> True) m
isNothing m = not (isJust m)

fromJust :: HasCallStack => Maybe a -> a
fromJust m = maybe (error "Maybe.fromJust: Nothing") id m

fromMaybe :: a -> Maybe a -> a
fromMaybe _ (Just x) = x
fromMaybe fallback other = maybe fallback id other

listToMaybe :: [a] -> Maybe a
listToMaybe [] = Nothing
listToMaybe (x : _) = Just x

maybeToList :: Maybe a -> [a]
maybeToList m = maybe [] (\x -> [x]) m

catMaybes :: [Maybe a] -> [a]
catMaybes ms = mapMaybe id ms

mapMaybe :: (a -> Maybe b) -> [a] -> [b]
mapMaybe _ [] = []
mapMaybe f (x : xs) = case f x of
  Nothing -> mapMaybe f xs
  found -> fromJust found : mapMaybe f xs
