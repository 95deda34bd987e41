{-# LANGUAGE NoImplicitPrelude #-}
-- Loops over containers.
module Lsm.Monad where

import Lsm.Base
import Lsm.Foldable
import Lsm.Functor

traverse_ :: (Foldable t, Applicative f) => (a -> f b) -> t a -> f ()
traverse_ f t = visit'Each f (toList t)

mapM_ :: (Foldable t, Monad m) => (a -> m b) -> t a -> m ()
mapM_ f t = run'Each f (toList t)

sequence_ :: (Foldable t, Monad m) => t (m a) -> m ()
sequence_ t = mapM_ id t

foldM :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m b
foldM f z t = fold'Each f z (toList t)
