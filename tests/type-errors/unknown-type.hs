-- error: unknown type or class `Tree` | :2:9
size :: Tree -> Int
size _ = 0

main :: IO ()
main = return ()
