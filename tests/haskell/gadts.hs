-- GADTs and existential types.
{-# LANGUAGE ExistentialQuantification, GADTs, KindSignatures, StandaloneDeriving #-}

data Expr :: * -> * where
  Number :: Int -> Expr Int
  Add :: Expr Int -> Expr Int -> Expr Int
  Equal :: (Eq a, Show a) => Expr a -> Expr a -> Expr Bool
  If :: Expr Bool -> Expr a -> Expr a -> Expr a
  Both :: Expr a -> Expr b -> Expr (a, b)
  First :: Expr (a, b) -> Expr a

deriving instance Show (Expr a)

eval :: Expr a -> a
eval (Number n) = n
eval (Add a b) = eval a + eval b
eval (Equal a b) = eval a == eval b
eval (If c a b) = if eval c then eval a else eval b
eval (Both a b) = (eval a, eval b)
eval (First p) = fst (eval p)

data Zero
data Next n

data Vector n a where
  Nil :: Vector Zero a
  (:>) :: a -> Vector n a -> Vector (Next n) a
infixr 5 :>

dot :: Num a => Vector n a -> Vector n a -> a
dot Nil Nil = 0
dot (x :> xs) (y :> ys) = x * y + dot xs ys

data Same a b where Same :: Same a a
data Rep a where { IntRep :: Rep Int; ListRep :: Rep a -> Rep [a] }

same :: Rep a -> Rep b -> Maybe (Same a b)
same IntRep IntRep = Just Same
same (ListRep a) (ListRep b) = do { Same <- same a b; return Same }
same _ _ = Nothing

convert :: Rep a -> Rep b -> a -> Maybe b
convert a b x = case same a b of { Just Same -> Just x; Nothing -> Nothing }

data Shown = forall a. Show a => Shown a
data Machine b = forall s. Machine { start :: s, step :: s -> (b, s) }

outputs :: Machine b -> [b]
outputs Machine { start = s, step = f } = let go now = case f now of (b, next) -> b : go next in go s

main :: IO ()
main = do
  let e = If (Equal (Number 2) (Add (Number 1) (Number 1))) (First (Both (Number 7) (Number 0))) (Number (-1))
  print (e, eval (Both e (Equal e e)), dot (1 :> 2 :> Nil) (3 :> 4 :> Nil))
  print (convert (ListRep IntRep) (ListRep IntRep) [1], convert IntRep (ListRep IntRep) 1)
  print [show x | Shown x <- [Shown 1, Shown "a", Shown (Just ())]]
  print (map (take 3 . outputs) [Machine 0 (\n -> (n, n + 1)), Machine "" (\s -> (length s, "ab" ++ s))])
