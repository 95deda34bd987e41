module Control.Applicative
  (module Control.Applicative, Applicative (..), Alternative (..), Const (..), (<$>), (<$)) where

import Data.Functor.Const
import Lsm.Base (NFData (..))
import Lsm.Choice
import Lsm.Functor

infixl 4 <**>

newtype ZipList a = ZipList { getZipList :: [a] } deriving stock (Eq, Ord, Show, Read, Functor, Foldable, Traversable)

instance Applicative ZipList where
  pure x = ZipList (repeat x)
  liftA2 f (ZipList xs) (ZipList ys) = ZipList (zipWith f xs ys)

instance Alternative ZipList where
  empty = ZipList []
  ZipList xs <|> ZipList ys = ZipList (xs ++ drop (length xs) ys)

instance NFData a => NFData (ZipList a) where
  rnf = foldr (seq . rnf) ()

newtype WrappedMonad m a = WrapMonad { unwrapMonad :: m a } deriving newtype Monad

instance Monad m => Functor (WrappedMonad m) where
  fmap f m = m >>= pure . f

instance Monad m => Applicative (WrappedMonad m) where
  pure x = WrapMonad (return x)
  m <*> n = m >>= \f -> fmap f n

instance MonadPlus m => Alternative (WrappedMonad m) where
  empty = WrapMonad mzero
  WrapMonad m <|> WrapMonad n = WrapMonad (mplus m n)

liftA :: Applicative f => (a -> b) -> f a -> f b
liftA f a = pure f <*> a

liftA3 :: Applicative f => (a -> b -> c -> d) -> f a -> f b -> f c -> f d
liftA3 f a b c = liftA2 f a b <*> c

(<**>) :: Applicative f => f a -> f (a -> b) -> f b
a <**> f = liftA2 (\x g -> g x) a f

optional :: Alternative f => f a -> f (Maybe a)
optional a = fmap Just a <|> pure Nothing
