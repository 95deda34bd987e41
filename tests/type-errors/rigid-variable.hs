-- error: expected `b`, but found `a` | :3:13
convert :: a -> b
convert x = x

main :: IO ()
main = return ()
