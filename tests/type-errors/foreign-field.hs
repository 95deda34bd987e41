-- error: the constructor `Point` has no field `width` | :6:25
data Point = Point { x :: Int }
data Size = Size { width :: Int }

main :: IO ()
main = print (x Point { width = 1 })
