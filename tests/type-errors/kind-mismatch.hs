-- error: `Maybe` needs 1 type argument more here | :2:9
size :: Maybe -> Int
size _ = 0

main :: IO ()
main = return ()
