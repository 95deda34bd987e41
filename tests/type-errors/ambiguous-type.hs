-- error: ambiguous type: this use of `show` needs an instance `Show a` | :3:18
main :: IO ()
main = putStrLn (show (read "1"))
