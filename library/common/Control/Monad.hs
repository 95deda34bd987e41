module Control.Monad
  ( module Control.Monad, Functor (..), Monad (..), MonadFail (..), MonadPlus (..), (=<<), (<$>), void
  , mapM, mapM_, sequence, sequence_, foldM
  ) where

import Control.Applicative
import Data.Functor (void)
import Lsm.Choice (MonadPlus (..))
import Lsm.Monad (foldM, traverse_)

infixr 1 >=>, <=<
infixl 4 <$!>

when, unless :: Applicative m => Bool -> m () -> m ()
when condition action = if condition then action else pure ()
unless condition action = if condition then pure () else action

forM :: (Traversable t, Monad m) => t a -> (a -> m b) -> m (t b)
forM xs f = mapM f xs

{-# INLINE forM_ #-}
forM_ :: (Foldable t, Monad m) => t a -> (a -> m b) -> m ()
forM_ xs f = mapM_ f xs

forever :: Applicative m => m a -> m b
forever action = let loop = action *> loop in loop

join :: Monad m => m (m a) -> m a
join m = m >>= id

(>=>) :: Monad m => (a -> m b) -> (b -> m c) -> a -> m c
f >=> g = \x -> f x >>= g

(<=<) :: Monad m => (b -> m c) -> (a -> m b) -> a -> m c
g <=< f = f >=> g

(<$!>) :: Monad m => (a -> b) -> m a -> m b
f <$!> m = m >>= \x -> return $! f x

{-# INLINE foldM_ #-}
foldM_ :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m ()
foldM_ f z xs = void (foldM f z xs)

replicateM :: Applicative m => Int -> m a -> m [a]
replicateM n action = sequenceA (replicate n action)

replicateM_ :: Applicative m => Int -> m a -> m ()
replicateM_ n action = if n <= 0 then pure () else traverse_ (\_ -> action) [1 .. n]

filterM :: Applicative m => (a -> m Bool) -> [a] -> m [a]
filterM _ [] = pure []
filterM p (x : xs) = liftA2 (\keep rest -> if keep then x : rest else rest) (p x) (filterM p xs)

zipWithM :: Applicative m => (a -> b -> m c) -> [a] -> [b] -> m [c]
zipWithM f xs ys = sequenceA (zipWith f xs ys)

zipWithM_ :: Applicative m => (a -> b -> m c) -> [a] -> [b] -> m ()
zipWithM_ f xs ys = traverse_ id (zipWith f xs ys)

mapAndUnzipM :: Applicative m => (a -> m (b, c)) -> [a] -> m ([b], [c])
mapAndUnzipM f xs = fmap unzip (traverse f xs)

-- These use only `>>=`, since an instance may define `fmap` and `<*>` by them.

liftM :: Monad m => (a -> b) -> m a -> m b
liftM f a = a >>= \x -> return (f x)

liftM2 :: Monad m => (a -> b -> c) -> m a -> m b -> m c
liftM2 f a b = a >>= \x -> liftM (f x) b

liftM3 :: Monad m => (a -> b -> c -> d) -> m a -> m b -> m c -> m d
liftM3 f a b c = liftM2 f a b `ap` c

liftM4 :: Monad m => (a -> b -> c -> d -> e) -> m a -> m b -> m c -> m d -> m e
liftM4 f a b c d = liftM3 f a b c `ap` d

liftM5 :: Monad m => (a -> b -> c -> d -> e -> g) -> m a -> m b -> m c -> m d -> m e -> m g
liftM5 f a b c d e = liftM4 f a b c d `ap` e

ap :: Monad m => m (a -> b) -> m a -> m b
ap f a = f >>= \g -> liftM g a

guard :: Alternative m => Bool -> m ()
guard condition = if condition then pure () else empty

msum :: (Foldable t, MonadPlus m) => t (m a) -> m a
msum choices = foldr (<|>) empty choices

mfilter :: MonadPlus m => (a -> Bool) -> m a -> m a
mfilter p m = m >>= \x -> if p x then return x else empty
