-- error: this instance breaks a dependency of its class, given the instance `Convert Int Bool` | :5:10
{-# LANGUAGE FunctionalDependencies #-}
class Convert a b | a -> b where convert :: a -> b
instance Convert Int Bool where convert = (> 0)
instance Convert Int Char where convert = toEnum

main :: IO ()
main = return ()
