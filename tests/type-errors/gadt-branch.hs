-- error: expected `a`, but found `Bool` | :6:15
{-# LANGUAGE GADTs #-}
data Rep a where { IntRep :: Rep Int; BoolRep :: Rep Bool }

zero :: Rep a -> a
zero IntRep = False

main :: IO ()
main = print (zero IntRep)
