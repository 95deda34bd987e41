-- error: there is no instance `Eq Colour` | :4:10
data Colour = Red

instance Ord Colour where compare _ _ = EQ

main :: IO ()
main = return ()
