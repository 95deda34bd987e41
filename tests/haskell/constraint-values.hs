-- Constraints as the arguments of types.
{-# LANGUAGE ConstraintKinds, GADTs, RankNTypes, TypeOperators #-}

data Dict c = c => Dict
newtype a :- b = Sub (a => Dict b)

given :: a => (b => r) -> (a :- b) -> r
result `given` Sub Dict = result

ordered :: Ord a :- Eq a
ordered = Sub Dict

larger :: Dict (Show a, Ord a) -> a -> a -> String
larger Dict x y = show (max x y)

main :: IO ()
main = do
  putStrLn (larger Dict 'a' 'b')
  print (('x' == 'x') `given` (ordered :: Ord Char :- Eq Char))
