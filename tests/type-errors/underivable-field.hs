-- error: there is no instance `Eq (Int -> Int)` | :2:44
data Action = Action (Int -> Int) deriving Eq

main :: IO ()
main = return ()
