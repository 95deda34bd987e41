module Lsm.Array where

import Data.Ix
import Lsm.Base (NFData (..))
import Lsm.Mutable
import Lsm.Read (field, readsOneOf, tokens)
import qualified Untyped.Data.Array as Untyped
import qualified Untyped.Lsm.Base as Untyped (refillArray)
import qualified Untyped.Lsm.List as Untyped (length)
import qualified Untyped.Lsm.Mutable as Untyped

infixl 9 !, //

data Array (i :: *) (e :: *)
data UArray (i :: *) (e :: *) deriving anyclass NFData

class IArray a e where
  holding :: a i e -> Holding e

instance IArray Array e where
  holding _ = boxed

instance Unboxed e => IArray UArray e where
  holding _ = unboxed

-- `fill` is given the mutable array, whose elements are all `start`.
made :: HasCallStack => (IArray a e, Ix i) => (i, i) -> Maybe e -> (a i e -> () -> ()) -> a i e
made extent start fill = table
  where
    table = case holding table of
      Holding storage blank -> Untyped.arrayWith callSite' (shapeOf extent) storage (maybe blank id start) fill

listArray :: HasCallStack => (IArray a e, Ix i) => (i, i) -> [e] -> a i e
listArray extent xs = made extent Nothing (Untyped.withList xs)

array :: HasCallStack => (IArray a e, Ix i) => (i, i) -> [(i, e)] -> a i e
array extent pairs = made extent Nothing (Untyped.withPairs callSite' pairs)

accumArray :: HasCallStack => (IArray a e, Ix i) => (e -> x -> e) -> e -> (i, i) -> [(i, x)] -> a i e
accumArray f start extent pairs = made extent (Just start) (Untyped.withAccumulated callSite' f pairs)

(!) :: HasCallStack => (IArray a e, Ix i) => a i e -> i -> e
table ! i = table Untyped.! i

bounds :: (IArray a e, Ix i) => a i e -> (i, i)
bounds = Untyped.bounds

indices :: (IArray a e, Ix i) => a i e -> [i]
indices table = range (bounds table)

elems :: (IArray a e, Ix i) => a i e -> [e]
elems = Untyped.elems

assocs :: (IArray a e, Ix i) => a i e -> [(i, e)]
assocs table = zip (indices table) (elems table)

(//) :: HasCallStack => (IArray a e, Ix i) => a i e -> [(i, e)] -> a i e
table // pairs = table Untyped.// pairs

accum :: HasCallStack => (IArray a e, Ix i) => (e -> x -> e) -> a i e -> [(i, x)] -> a i e
accum f table pairs = Untyped.accum f table pairs

amap :: (IArray a e', IArray a e, Ix i) => (e' -> e) -> a i e' -> a i e
amap f table = listArray (bounds table) (map f (elems table))

ixmap :: HasCallStack => (IArray a e, Ix i, Ix j) => (i, i) -> (i -> j) -> a j e -> a i e
ixmap extent f table = listArray extent [table ! f i | i <- range extent]

instance (Ix i, Eq e) => Eq (Array i e) where
  a == b = (null a && null b || bounds a == bounds b) && elems a == elems b

instance (Ix i, Ord e) => Ord (Array i e) where
  compare a b = compare (assocs a) (assocs b)

instance (Ix i, Show i, Show e) => Show (Array i e) where
  showsPrec d a =
    showParen (d > 9) (showString "array " . showsPrec 11 (bounds a) . showChar ' ' . showsPrec 11 (assocs a))

instance (Ix i, Read i, Read e) => Read (Array i e) where
  readsPrec = readsOneOf [(10, array <$ tokens "array" <*> field 11 <*> field 11)]

deriving via (Array i e) instance (Ix i, Eq e) => Eq (UArray i e)
deriving via (Array i e) instance (Ix i, Ord e) => Ord (UArray i e)
deriving via (Array i e) instance (Ix i, Show i, Show e) => Show (UArray i e)

instance Functor (Array i) where
  fmap f a = Untyped.refillArray a (map f (Untyped.elems a))

instance Foldable (Array i) where
  foldr f z a = foldr f z (Untyped.elems a `asTypeOf` [])
  length = Untyped.length

instance Traversable (Array i) where
  traverse f a = fmap (Untyped.refillArray a) (traverse f (Untyped.elems a `asTypeOf` []))

instance (NFData i, NFData e) => NFData (Array i e) where
  rnf a = foldr (seq . rnf) () a
