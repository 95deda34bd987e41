-- error: several instances fit `Named (Bool, Bool)` | :8:18
{-# LANGUAGE FlexibleInstances #-}
class Named a where name :: a -> String
instance Named (a, Bool) where name _ = "second"
instance Named (Bool, a) where name _ = "first"

main :: IO ()
main = putStrLn (name (True, True))
