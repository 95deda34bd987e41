-- error: this `Point` is built without the field `y`, which is strict | :5:17
data Point = Point { x :: !Int, y :: !Int }

main :: IO ()
main = print (x Point { x = 1 })
