{-# LANGUAGE NoImplicitPrelude #-}
-- Has in scope all that the type checker and derived instances refer to.
module Lsm.Builtin (IsString (..), Coercible) where

import Lsm.Base
import Lsm.Float
import Lsm.Foldable
import Lsm.Functor
import Lsm.IO
import Lsm.Ix
import Lsm.List (zipWith)
import Lsm.Number
import Lsm.Read
import Lsm.Tuples
import Lsm.Typeable

infixr 5 `thenCompare`, `thenLess`

-- Two types that differ only in newtypes. The type checker has its instances.
class Coercible a b

class IsString a where
  fromString :: String -> a

instance a ~ Char => IsString [a] where
  fromString text = text

isEqualTo :: Eq a => a -> a -> Bool
isEqualTo literal = \x -> x == literal

-- The pattern `n + k`.
lessAtLeast :: Integral a => a -> a -> [a]
lessAtLeast k x = if x >= k then [x - k] else []

missingMethod :: String -> a
missingMethod = failAt 0

printResult :: Show a => IO a -> IO ()
printResult action = action >>= print

{-# INLINE asInt #-}
asInt :: Int -> Int
asInt n = n

{-# INLINE thenCompare #-}
thenCompare :: Ordering -> Ordering -> Ordering
thenCompare first second = case first of { EQ -> second; _ -> first }

{-# INLINE thenLess #-}
thenLess :: Ordering -> Bool -> Bool
thenLess first second = case first of { LT -> True; EQ -> second; GT -> False }

noConstructorAt :: String -> Int -> Int -> a
noConstructorAt name final n =
  failAt 0 ("toEnum{" ++ name ++ "}: tag (" ++ show n ++ ") is outside of enumeration's range (0," ++ show final ++ ")")

neighbour :: Enum a => String -> String -> a -> Int -> a -> a
neighbour name method end step x =
  if fromEnum x == fromEnum end then pastEnd (name ++ '.' : method) else toEnum (fromEnum x + step)

showString :: String -> ShowS
showString = (++)

showsTuple :: [ShowS] -> ShowS
showsTuple = showsEach '(' ')'

showsPrefix :: Int -> String -> [ShowS] -> ShowS
showsPrefix d name fields = showParen (d > 10) (\rest -> name ++ foldr (\part later -> ' ' : part later) rest fields)

showsInfix :: Int -> Int -> String -> [ShowS] -> ShowS
showsInfix d precedence name [left, right] = showParen (d > precedence) (\rest -> left (' ' : name ++ ' ' : right rest))

showsRecord :: Int -> String -> [String] -> [ShowS] -> ShowS
showsRecord d name labels fields = showParen (d > 10) (\rest -> name ++ " {" ++ foldr1 between parts ('}' : rest))
  where
    parts = zipWith (\label part later -> label ++ " = " ++ part later) labels fields
    between first second later = first (", " ++ second later)
