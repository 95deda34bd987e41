-- error: expected `a -> a`, but found `Bool -> Bool` | :7:20
{-# LANGUAGE RankNTypes #-}
both :: (forall a. a -> a) -> (Char, Bool)
both f = (f 'a', f True)

main :: IO ()
main = print (both not)
