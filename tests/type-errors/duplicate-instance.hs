-- error: this instance repeats the instance `Eq Colour` | :4:10
data Colour = Red deriving Eq

instance Eq Colour where _ == _ = True

main :: IO ()
main = return ()
