-- error: `display` is not a method of the class `Show` | :4:28
data Colour = Red

instance Show Colour where display _ = "red"

main :: IO ()
main = return ()
