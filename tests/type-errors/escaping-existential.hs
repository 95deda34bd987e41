-- error: expected | but found | is hidden in a constructor | :5:21
{-# LANGUAGE ExistentialQuantification #-}
data Hidden = forall a. Hidden a

reveal (Hidden x) = x

main :: IO ()
main = return ()
