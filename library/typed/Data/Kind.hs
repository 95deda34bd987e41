module Data.Kind where

type Type = *
type Constraint = Kind'Constraint
