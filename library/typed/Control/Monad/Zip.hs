module Control.Monad.Zip where

import Data.Functor.Identity
import qualified Data.List.NonEmpty as NonEmpty
import qualified Data.Sequence as Seq
import Data.Tree

class Monad m => MonadZip m where
  mzip :: m a -> m b -> m (a, b)
  mzipWith :: (a -> b -> c) -> m a -> m b -> m c
  munzip :: m (a, b) -> (m a, m b)
  mzip = mzipWith (,)
  mzipWith f a b = fmap (uncurry f) (mzip a b)
  munzip pairs = (fmap fst pairs, fmap snd pairs)

instance MonadZip [] where mzipWith = zipWith
instance MonadZip NonEmpty.NonEmpty where mzipWith = NonEmpty.zipWith
instance MonadZip Seq.Seq where mzipWith = Seq.zipWith
instance MonadZip Maybe where mzipWith f a b = f <$> a <*> b
instance MonadZip Identity where mzipWith f a b = f <$> a <*> b
instance MonadZip Tree where mzipWith f (Node a as) (Node b bs) = Node (f a b) (zipWith (mzipWith f) as bs)
