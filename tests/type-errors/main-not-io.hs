-- error: expected `IO a`, but found `Int` | :3:1
main :: Int
main = 1
