-- error: the synonym `Pair` needs 1 type argument, but is given 0 | :5:14
type Pair a = (a, a)
newtype Wrap f = Wrap (f Int)

size :: Wrap Pair -> Int
size _ = 2

main :: IO ()
main = return ()
