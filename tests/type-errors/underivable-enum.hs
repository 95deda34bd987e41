-- error: cannot derive `Enum Shape`: a constructor has fields | :2:38
data Shape = Dot | Line Int deriving Enum

main :: IO ()
main = return ()
