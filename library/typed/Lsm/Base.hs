{-# LANGUAGE NoImplicitPrelude #-}
-- The basic types, and the classes that all of them have. A type that is also declared untyped has the same
-- constructors.
module Lsm.Base where

import qualified Untyped.Lsm.Base as Untyped

infix 4 ==, /=, <, <=, >, >=

-- Any number or character. The machine compares and shows those itself.
data Machine

data Char deriving (Eq, Ord) via Machine
data Int deriving (Eq, Ord, Show) via Machine
data Integer deriving (Eq, Ord, Show) via Machine
data Double deriving (Eq, Ord, Show) via Machine
-- A double that has been rounded to 24 bits.
data Float deriving (Eq, Ord) via Machine
data IO (a :: *)

data Bool = False | True deriving (Eq, Ord, Show)
data Ordering = LT | EQ | GT deriving (Eq, Ord, Show)
data Maybe a = Nothing | Just a deriving (Eq, Ord, Show)
data Either a b = Left a | Right b deriving (Eq, Ord, Show)
newtype Down a = Down { getDown :: a } deriving Eq

data Map k a = Map'Tip | Map'Bin !Int !k a !(Map k a) !(Map k a)
data Set a = Set'Of !(Map a ())
data Seq a = Seq'Of !(Map () a)

type String = [Char]
type ShowS = String -> String
-- In the library, a function with this constraint reports its errors at its caller.
type HasCallStack = (() :: Kind'Constraint)
-- A place in the source.
type Site = Int

id :: a -> a
const :: a -> b -> a
flip :: (a -> b -> c) -> b -> a -> c
(.) :: (b -> c) -> (a -> b) -> a -> c
($), ($!) :: (a -> b) -> a -> b
seq :: a -> b -> b
fst :: (a, b) -> a
snd :: (a, b) -> b
otherwise :: Bool
not :: Bool -> Bool
(&&), (||) :: Bool -> Bool -> Bool
(++) :: [a] -> [a] -> [a]
error :: String -> a
failAt :: Site -> String -> a
undefined :: a
forceElements :: [a] -> ()
entries :: Map k a -> [(k, a)] -> [(k, a)]
showParen :: Bool -> ShowS -> ShowS
showLitChar :: Char -> ShowS

-- For two types that the machine holds alike.
retype :: a -> b
retype = Untyped.id

-- The common modules use these where only untyped code can go on.
whereOrdered :: Map k a -> (Ord k => Map k a) -> Map k a
whereOrdered plain _ = plain

whereShown :: k -> String -> (Show k => String) -> String
whereShown _ plain _ = plain

class Eq a where
  (==), (/=) :: a -> a -> Bool
  a == b = not (a /= b)
  a /= b = not (a == b)

class Eq a => Ord a where
  compare :: a -> a -> Ordering
  (<), (<=), (>), (>=) :: a -> a -> Bool
  max, min :: a -> a -> a
  compare a b = if a == b then EQ else if a <= b then LT else GT
  a < b = case compare a b of { LT -> True; _ -> False }
  a <= b = case compare a b of { GT -> False; _ -> True }
  a > b = case compare a b of { GT -> True; _ -> False }
  a >= b = case compare a b of { LT -> False; _ -> True }
  max a b = if a <= b then b else a
  min a b = if a <= b then a else b

class Show a where
  showsPrec :: Int -> a -> ShowS
  show :: a -> String
  showList :: [a] -> ShowS
  showsPrec _ x rest = show x ++ rest
  show x = showsPrec 0 x ""
  showList xs rest = xs `seq` showsEach '[' ']' [showsPrec 0 x | x <- xs] rest

class NFData a where
  rnf :: a -> ()
  rnf x = x `seq` ()

-- With commas between them.
showsEach :: Char -> Char -> [ShowS] -> ShowS
showsEach open close parts rest = open : case parts of
    [] -> close : rest
    first : others -> first (go others)
  where
    go [] = close : rest
    go (part : others) = ',' : part (go others)

shows :: Show a => a -> ShowS
shows x = showsPrec 0 x

instance Eq Machine where
  a == b = prim'Eq a b
  a /= b = prim'Ne a b

instance Ord Machine where
  compare a b = prim'Compare a b
  a < b = prim'Lt a b
  a <= b = prim'Le a b
  a > b = prim'Gt a b
  a >= b = prim'Ge a b

instance Show Machine where
  showsPrec d x rest = case prim'ShowNumber x of
    digits@('-' : _) | d > 6 -> '(' : digits ++ ')' : rest
    digits -> digits ++ rest
  show x = prim'ShowNumber x

instance Show Float where
  showsPrec d x = showsPrec d (prim'Shortest x :: Double)

instance Show Char where
  showsPrec = Untyped.showsPrec
  showList text rest = '"' : Untyped.showText text rest

instance Eq a => Eq [a] where
  [] == [] = True
  (x : xs) == (y : ys) = x == y && xs == ys
  _ == _ = False

instance Ord a => Ord [a] where
  compare [] [] = EQ
  compare [] _ = LT
  compare _ [] = GT
  compare (x : xs) (y : ys) = case compare x y of { EQ -> compare xs ys; order -> order }

instance Show a => Show [a] where
  showsPrec _ = showList
