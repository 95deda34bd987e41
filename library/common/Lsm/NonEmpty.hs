{-# LANGUAGE NoImplicitPrelude #-}
module Lsm.NonEmpty where

import Lsm.Base

infixr 5 :|

data NonEmpty a = a :| [a] deriving (Eq, Ord, Show)
