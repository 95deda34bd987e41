-- error: expected `Int`, but found `Double` | :5:40
plus = (+)

main :: IO ()
main = print (plus (1 :: Int) 2, plus (1 :: Double) 2)
