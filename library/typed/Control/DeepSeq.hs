module Control.DeepSeq (NFData (..), deepseq, force, ($!!), (<$!!>), rwhnf) where

import Data.Functor.Identity
import Lsm.Base (Down (..), NFData (..))
import Lsm.NonEmpty
import Lsm.Number (Ratio)

infixr 0 $!!, `deepseq`
infixl 4 <$!!>

deepseq :: NFData a => a -> b -> b
deepseq x y = rnf x `seq` y

force :: NFData a => a -> a
force x = x `deepseq` x

($!!) :: NFData a => (a -> b) -> a -> b
f $!! x = x `deepseq` f x

(<$!!>) :: (Monad m, NFData b) => (a -> b) -> m a -> m b
f <$!!> m = m >>= \x -> return $!! f x

rwhnf :: a -> ()
rwhnf x = x `seq` ()

instance NFData ()
instance NFData Bool
instance NFData Ordering
instance NFData Char
instance NFData Int
instance NFData Integer
instance NFData Word
instance NFData Float
instance NFData Double
instance NFData (Ratio a)
instance NFData (a -> b)

deriving newtype instance NFData a => NFData (Identity a)
deriving newtype instance NFData a => NFData (Down a)

instance NFData a => NFData [a] where
  rnf = foldr deepseq ()

instance NFData a => NFData (NonEmpty a) where
  rnf = foldr deepseq ()

instance NFData a => NFData (Maybe a) where
  rnf = maybe () rnf

instance (NFData a, NFData b) => NFData (Either a b) where
  rnf = either rnf rnf

instance (NFData a, NFData b) => NFData (a, b) where
  rnf (a, b) = a `deepseq` rnf b

instance (NFData a, NFData b, NFData c) => NFData (a, b, c) where
  rnf (a, b, c) = a `deepseq` rnf (b, c)

instance (NFData a, NFData b, NFData c, NFData d) => NFData (a, b, c, d) where
  rnf (a, b, c, d) = a `deepseq` rnf (b, c, d)

instance (NFData a, NFData b, NFData c, NFData d, NFData e) => NFData (a, b, c, d, e) where
  rnf (a, b, c, d, e) = a `deepseq` rnf (b, c, d, e)

instance (NFData a, NFData b, NFData c, NFData d, NFData e, NFData f) => NFData (a, b, c, d, e, f) where
  rnf (a, b, c, d, e, f) = a `deepseq` rnf (b, c, d, e, f)

instance (NFData a, NFData b, NFData c, NFData d, NFData e, NFData f, NFData g) => NFData (a, b, c, d, e, f, g) where
  rnf (a, b, c, d, e, f, g) = a `deepseq` rnf (b, c, d, e, f, g)
