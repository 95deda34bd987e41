-- The types of references and arrays. An array knows how to find its elements, so only making one needs `Ix`.
module Lsm.Mutable where

import Lsm.Base (NFData, Site)
import Lsm.IO (Structural)
import Lsm.Ix
import qualified Untyped.Lsm.Base as Untyped

newtype ST s a = ST'Of (IO a) deriving newtype (Functor, Applicative, Monad, MonadFail, Semigroup, Monoid)
data RealWorld

data IORef (a :: *) deriving Eq via Structural deriving anyclass NFData
data STRef s (a :: *) deriving Eq via Structural deriving anyclass NFData

-- How an array holds its elements, and what one is before it is given.
data Storage
data Holding e = Holding Storage e

data Shape i

shapeOf :: Ix i => (i, i) -> Shape i
shapeOf bounds =
  Untyped.Shape'Of bounds (layout'Of bounds) (rangeSize bounds) (\extent -> range (extent `asTypeOf` bounds))

boxed :: Holding e
boxed = Holding Untyped.Storage'Lazy (error "(Array.!): undefined array element")

class Unboxed e where
  unboxed :: Holding e
  unboxed = Holding Untyped.Storage'Strict (Untyped.id (0 :: Int))

instance Unboxed Int
instance Unboxed Word

instance Unboxed Char where
  unboxed = Holding Untyped.Storage'Strict '\0'

instance Unboxed Bool where
  unboxed = Holding Untyped.Storage'Flags False

instance Unboxed Double where
  unboxed = Holding Untyped.Storage'Doubles 0

instance Unboxed Float where
  unboxed = Holding Untyped.Storage'Doubles 0
