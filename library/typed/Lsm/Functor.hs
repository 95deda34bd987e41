{-# LANGUAGE NoImplicitPrelude #-}
-- Functors and monads. Their loops over lists are hidden methods, so that those of `IO` keep no action that has run.
module Lsm.Functor where

import Lsm.Base
import Lsm.List
import Lsm.Monoid
import Lsm.NonEmpty
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.IO as Untyped
import qualified Untyped.Lsm.Monad as Loops

infixl 4 <$>, <$, <*>, *>, <*
infixl 1 >>=, >>
infixr 1 =<<

class Functor f where
  fmap :: (a -> b) -> f a -> f b
  (<$) :: a -> f b -> f a
  x <$ m = fmap (\_ -> x) m

class Functor f => Applicative f where
  pure :: a -> f a
  (<*>) :: f (a -> b) -> f a -> f b
  liftA2 :: (a -> b -> c) -> f a -> f b -> f c
  (*>) :: f a -> f b -> f b
  (<*) :: f a -> f b -> f a
  visit'Each :: (a -> f b) -> [a] -> f ()
  f <*> x = liftA2 id f x
  liftA2 f a b = fmap f a <*> b
  a *> b = (id <$ a) <*> b
  a <* b = liftA2 const a b
  visit'Each f = foldr (\x rest -> f x *> rest) (pure ())

class Applicative m => Monad m where
  (>>=) :: m a -> (a -> m b) -> m b
  (>>) :: m a -> m b -> m b
  return :: a -> m a
  run'Each :: (a -> m b) -> [a] -> m ()
  fold'Each :: (b -> a -> m b) -> b -> [a] -> m b
  m >> n = m >>= \_ -> n
  return x = pure x
  run'Each f = foldr (\x rest -> f x >> rest) (return ())
  fold'Each f start list = go start list
    where
      go z [] = return z
      go z (x : xs) = f z x >>= \next -> go next xs

class Monad m => MonadFail m where
  fail :: String -> m a

(<$>) :: Functor f => (a -> b) -> f a -> f b
f <$> m = fmap f m

(=<<) :: Monad m => (a -> m b) -> m a -> m b
k =<< m = m >>= k

instance Functor IO where
  fmap f m = m >>= \x -> pure (f x)

instance Applicative IO where
  pure x = Untyped.IO'Pure x
  f <*> m = f >>= \g -> fmap g m
  (*>) = Untyped.before
  visit'Each = Loops.eachInIO

instance Monad IO where
  (>>=) = Untyped.andThen
  (>>) = Untyped.before
  run'Each = Loops.eachInIO
  fold'Each = Loops.foldInIO

instance MonadFail IO where
  fail message = Untyped.IO'Thrown 0 (Untyped.userError message)

instance Semigroup a => Semigroup (IO a) where
  (<>) = liftA2 (<>)

instance Monoid a => Monoid (IO a) where
  mempty = pure mempty

instance Functor [] where
  fmap = map

instance Applicative [] where
  pure x = [x]
  fs <*> xs = [f x | f <- fs, x <- xs]
  liftA2 f xs ys = [f x y | x <- xs, y <- ys]
  xs *> ys = [y | _ <- xs, y <- ys]

instance Monad [] where
  xs >>= f = [y | x <- xs, y <- f x]

instance MonadFail [] where
  fail _ = []

instance Functor NonEmpty where
  fmap f ~(x :| xs) = f x :| map f xs

instance Applicative NonEmpty where
  pure x = x :| []
  fs <*> xs = fs >>= \f -> fmap f xs

instance Monad NonEmpty where
  ~(x :| xs) >>= f = let y :| ys = f x in y :| ys ++ [z | later <- xs, let w :| ws = f later, z <- w : ws]

deriving instance Functor Maybe

instance Applicative Maybe where
  pure = Just
  f <*> m = f >>= \g -> fmap g m
  m *> n = m >> n

instance Monad Maybe where
  m >>= k = case m of { Nothing -> Nothing; Just x -> k x }

instance MonadFail Maybe where
  fail _ = Nothing

deriving instance Functor (Either e)

instance Applicative (Either e) where
  pure = Right
  f <*> m = f >>= \g -> fmap g m
  m *> n = m >> n

instance Monad (Either e) where
  m >>= k = case m of { Left e -> Left e; Right x -> k x }

instance Functor ((->) r) where
  fmap = (.)

instance Applicative ((->) r) where
  pure = const
  f <*> g = \r -> f r (g r)

instance Monad ((->) r) where
  m >>= k = \r -> k (m r) r

deriving instance Functor ((,) a)
deriving instance Functor ((,,) a b)

instance Monoid w => Applicative ((,) w) where
  pure x = (mempty, x)
  (u, f) <*> (v, x) = (u <> v, f x)

instance Monoid w => Monad ((,) w) where
  (u, x) >>= k = case k x of (v, y) -> (u <> v, y)
