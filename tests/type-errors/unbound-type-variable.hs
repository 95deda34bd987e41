-- error: unknown type variable `a` | :2:16
data Box = Box a

main :: IO ()
main = return ()
