-- error: there is no instance `Eq a` | :3:14
same :: a -> a -> Bool
same a b = a == b

main :: IO ()
main = print (same 'a' 'b')
