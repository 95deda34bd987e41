-- error: expected `a`, but found `a -> b` | :2:17
selfApply f = f f

main :: IO ()
main = return ()
