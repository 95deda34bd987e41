{-# LANGUAGE NoImplicitPrelude #-}
-- Types as values. The type checker supplies the instance for each name.
module Lsm.Typeable where

import Lsm.Base
import Lsm.List

data TypeRep = Type'Named !Int String | Type'Applied TypeRep TypeRep

class Typeable a where
  type'Rep :: TypeRep

instance (Typeable f, Typeable a) => Typeable (f a) where
  type'Rep = Type'Applied (type'Rep @f) (type'Rep @a)

namedType :: Int -> String -> TypeRep
namedType = Type'Named

instance Eq TypeRep where
  Type'Named a _ == Type'Named b _ = a == b
  Type'Applied f a == Type'Applied g b = f == g && a == b
  _ == _ = False

deriving instance Ord TypeRep

instance Show TypeRep where
  showsPrec d whole = go whole []
    where
      go (Type'Applied f a) args = go f (a : args)
      go (Type'Named _ name) args = case (name, args) of
        ("[]", [element]) -> showsEach '[' ']' [shows element]
        ("->", [a, b]) -> showParen (d > 8) (showsPrec 9 a . (" -> " ++) . showsPrec 8 b)
        ('(' : commas, _ : _) | length commas == length args -> showsEach '(' ')' (map shows args)
        (_, []) -> (name ++)
        _ -> showParen (d > 9) (foldl (\done arg -> done . (' ' :) . showsPrec 10 arg) (name ++) args)

cast :: forall a b. (Typeable a, Typeable b) => a -> Maybe b
cast x = if type'Rep @a == type'Rep @b then Just (retype x) else Nothing
