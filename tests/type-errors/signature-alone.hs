-- error: `size` has a signature, but no definition | :2:1
size :: Int

main :: IO ()
main = return ()
