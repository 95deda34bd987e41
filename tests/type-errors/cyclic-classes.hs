-- error: `First` is defined in terms of itself | :2:19
class Second a => First a
class First a => Second a

main :: IO ()
main = return ()
