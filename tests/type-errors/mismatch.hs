-- error: expected `String`, but found `Bool` | :3:18
main :: IO ()
main = putStrLn (not True)
