-- The type alone, so that `Text.Printf` need not load the exceptions that its arithmetic throws.
module Lsm.Natural where

newtype Natural = Natural Integer
