-- A default declaration chooses the types of ambiguous numbers.
default (Int, Float)

main :: IO ()
main = print (2 ^ 64, 1 / 3, fromIntegral (2 ^ 24 + 1) + 0.0, 2 ^ 64 :: Integer)
