-- error: there is no instance `Show (Bool -> Bool)` | :3:8
main :: IO ()
main = print not
