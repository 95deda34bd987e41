-- error: expected `Char`, but found `Bool` | :2:20
both f = (f 'a', f True)

main :: IO ()
main = print (both id)
