module GHC.Stack (HasCallStack) where
