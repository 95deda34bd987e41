-- What `FRP` does to the parts of a state.
module Lsm.Linear where

import qualified Untyped.Lsm.Linear as Untyped

settle :: a -> ()

-- What can be integrated: doubles, and tuples and lists of them.
class Linear a where
  componentwise :: (Double -> Double -> Double) -> a -> a -> a

instance Linear Double where
  componentwise f a b = f a b

instance (Linear a, Linear b) => Linear (a, b) where
  componentwise f (a, b) (a', b') = (componentwise f a a', componentwise f b b')

instance (Linear a, Linear b, Linear c) => Linear (a, b, c) where
  componentwise f (a, b, c) (a', b', c') = (componentwise f a a', componentwise f b b', componentwise f c c')

instance Linear a => Linear [a] where
  componentwise f = zipWith (componentwise f)
