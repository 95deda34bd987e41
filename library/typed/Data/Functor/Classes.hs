-- `Eq`, `Ord` and `Show` for type constructors, which are given the functions for their arguments.
module Data.Functor.Classes where

import Data.Foldable (toList)
import Data.Functor.Const
import Data.Functor.Identity
import Data.Map (Map)
import qualified Data.Map as Map
import Data.Sequence (Seq)
import Data.Set (Set)
import Lsm.Base (showsEach)
import Lsm.NonEmpty

class Eq1 f where
  liftEq :: (a -> b -> Bool) -> f a -> f b -> Bool

class Eq1 f => Ord1 f where
  liftCompare :: (a -> b -> Ordering) -> f a -> f b -> Ordering

class Show1 f where
  liftShowsPrec :: (Int -> a -> ShowS) -> ([a] -> ShowS) -> Int -> f a -> ShowS
  liftShowList :: (Int -> a -> ShowS) -> ([a] -> ShowS) -> [f a] -> ShowS
  liftShowList one many xs = showsEach '[' ']' (map (liftShowsPrec one many 0) xs)

class Eq2 f where
  liftEq2 :: (a -> b -> Bool) -> (c -> d -> Bool) -> f a c -> f b d -> Bool

class Eq2 f => Ord2 f where
  liftCompare2 :: (a -> b -> Ordering) -> (c -> d -> Ordering) -> f a c -> f b d -> Ordering

class Show2 f where
  liftShowsPrec2
    :: (Int -> a -> ShowS) -> ([a] -> ShowS) -> (Int -> b -> ShowS) -> ([b] -> ShowS) -> Int -> f a b -> ShowS
  liftShowList2 :: (Int -> a -> ShowS) -> ([a] -> ShowS) -> (Int -> b -> ShowS) -> ([b] -> ShowS) -> [f a b] -> ShowS
  liftShowList2 f fs g gs xs = showsEach '[' ']' (map (liftShowsPrec2 f fs g gs 0) xs)

eq1 :: (Eq1 f, Eq a) => f a -> f a -> Bool
eq1 = liftEq (==)

compare1 :: (Ord1 f, Ord a) => f a -> f a -> Ordering
compare1 = liftCompare compare

showsPrec1 :: (Show1 f, Show a) => Int -> f a -> ShowS
showsPrec1 = liftShowsPrec showsPrec showList

eq2 :: (Eq2 f, Eq a, Eq b) => f a b -> f a b -> Bool
eq2 = liftEq2 (==) (==)

compare2 :: (Ord2 f, Ord a, Ord b) => f a b -> f a b -> Ordering
compare2 = liftCompare2 compare compare

showsPrec2 :: (Show2 f, Show a, Show b) => Int -> f a b -> ShowS
showsPrec2 = liftShowsPrec2 showsPrec showList showsPrec showList

showsUnaryWith :: (Int -> a -> ShowS) -> String -> Int -> a -> ShowS
showsUnaryWith f name d x = showParen (d > 10) (showString name . showChar ' ' . f 11 x)

showsBinaryWith :: (Int -> a -> ShowS) -> (Int -> b -> ShowS) -> String -> Int -> a -> b -> ShowS
showsBinaryWith f g name d x y = showsUnaryWith (\inner a -> f inner a . showChar ' ' . g inner y) name d x

instance Eq1 [] where
  liftEq same (x : xs) (y : ys) = same x y && liftEq same xs ys
  liftEq _ xs ys = null xs && null ys

instance Ord1 [] where
  liftCompare order (x : xs) (y : ys) = order x y <> liftCompare order xs ys
  liftCompare _ xs ys = compare (null ys) (null xs)

instance Show1 [] where
  liftShowsPrec _ many _ = many

-- These compare as the lists of their elements.
instance Eq1 Maybe where liftEq same a b = liftEq same (toList a) (toList b)
instance Eq1 Identity where liftEq same a b = liftEq same (toList a) (toList b)
instance Eq1 NonEmpty where liftEq same a b = liftEq same (toList a) (toList b)
instance Eq1 Seq where liftEq same a b = liftEq same (toList a) (toList b)
instance Eq1 Set where liftEq same a b = liftEq same (toList a) (toList b)
instance Ord1 Maybe where liftCompare order a b = liftCompare order (toList a) (toList b)
instance Ord1 Identity where liftCompare order a b = liftCompare order (toList a) (toList b)
instance Ord1 NonEmpty where liftCompare order a b = liftCompare order (toList a) (toList b)
instance Ord1 Seq where liftCompare order a b = liftCompare order (toList a) (toList b)
instance Ord1 Set where liftCompare order a b = liftCompare order (toList a) (toList b)

instance Show1 Maybe where
  liftShowsPrec one _ d = maybe (showString "Nothing") (showsUnaryWith one "Just" d)

instance Show1 Identity where
  liftShowsPrec one _ d (Identity x) = showsUnaryWith one "Identity" d x

instance Show1 NonEmpty where
  liftShowsPrec one many d (x :| xs) = showParen (d > 5) (one 6 x . showString " :| " . many xs)

instance Show1 Seq where
  liftShowsPrec _ many d xs = showsUnaryWith (const many) "fromList" d (toList xs)

instance Show1 Set where
  liftShowsPrec _ many d xs = showsUnaryWith (const many) "fromList" d (toList xs)

instance Eq2 (,) where
  liftEq2 f g (a, c) (b, d) = f a b && g c d

instance Ord2 (,) where
  liftCompare2 f g (a, c) (b, d) = f a b <> g c d

instance Show2 (,) where
  liftShowsPrec2 f _ g _ _ (a, b) = showsEach '(' ')' [f 0 a, g 0 b]

instance Eq2 Either where
  liftEq2 f g x y = either (\a -> either (f a) (const False) y) (\c -> either (const False) (g c) y) x

instance Ord2 Either where
  liftCompare2 f g x y = either (\a -> either (f a) (const LT) y) (\c -> either (const GT) (g c) y) x

instance Show2 Either where
  liftShowsPrec2 f _ g _ d = either (showsUnaryWith f "Left" d) (showsUnaryWith g "Right" d)

instance Eq2 Const where
  liftEq2 f _ (Const a) (Const b) = f a b

instance Ord2 Const where
  liftCompare2 f _ (Const a) (Const b) = f a b

instance Show2 Const where
  liftShowsPrec2 f _ _ _ d (Const a) = showsUnaryWith f "Const" d a

instance Eq2 Map where
  liftEq2 f g a b = liftEq (liftEq2 f g) (Map.toList a) (Map.toList b)

instance Ord2 Map where
  liftCompare2 f g a b = liftCompare (liftCompare2 f g) (Map.toList a) (Map.toList b)

instance Show2 Map where
  liftShowsPrec2 f fs g gs d m = showsUnaryWith (\_ -> liftShowList2 f fs g gs) "fromList" d (Map.toList m)

instance Eq a => Eq1 ((,) a) where liftEq = liftEq2 (==)
instance Eq a => Eq1 (Either a) where liftEq = liftEq2 (==)
instance Eq a => Eq1 (Const a) where liftEq = liftEq2 (==)
instance Eq a => Eq1 (Map a) where liftEq = liftEq2 (==)
instance Ord a => Ord1 ((,) a) where liftCompare = liftCompare2 compare
instance Ord a => Ord1 (Either a) where liftCompare = liftCompare2 compare
instance Ord a => Ord1 (Const a) where liftCompare = liftCompare2 compare
instance Ord a => Ord1 (Map a) where liftCompare = liftCompare2 compare
instance Show a => Show1 ((,) a) where liftShowsPrec = liftShowsPrec2 showsPrec showList
instance Show a => Show1 (Either a) where liftShowsPrec = liftShowsPrec2 showsPrec showList
instance Show a => Show1 (Const a) where liftShowsPrec = liftShowsPrec2 showsPrec showList
instance Show a => Show1 (Map a) where liftShowsPrec = liftShowsPrec2 showsPrec showList
