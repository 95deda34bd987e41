-- error: expected `a`, but found `a -> b` | contain itself | :2:17
selfApply f = f f

main :: IO ()
main = return ()
