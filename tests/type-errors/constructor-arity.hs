-- error: the constructor `Just` has 1 field, but this pattern gives it 2 | :3:9
unwrap :: Maybe Int -> Int
unwrap (Just a b) = a

main :: IO ()
main = print (unwrap Nothing)
