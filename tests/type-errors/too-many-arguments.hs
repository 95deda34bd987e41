-- error: expected `Int`, but found a function: this has a parameter too many | :3:1
next :: Int -> Int
next a b = a + 1

main :: IO ()
main = print (next 1)
