-- Fibonacci under fourteen self-interpreters, for a language with de Bruijn indices. The input is one of its values.
-- expect 18: 2584
-- expect 23: 28657
import System.Environment

height :: Int
height = 14

data E = K Int | V Int | L E | A E E | Fix E | If E E E | P Int E E
data Val = I !Int | Pair Val Val | F (Val -> Val)

eval :: E -> [Val] -> Val
eval (K n) _ = I n
eval (V i) r = r !! i
eval (L b) r = F (\v -> eval b (v : r))
eval (A f a) r = apply (eval f r) (eval a r)
eval (Fix b) r = let v = eval b (v : r) in v
eval (If c a b) r = case eval c r of { I 0 -> eval b r; _ -> eval a r }
eval (P o a b) r = prim o (eval a r) (eval b r)

apply :: Val -> Val -> Val
apply (F f) = f

prim :: Int -> Val -> Val -> Val
prim 0 (I a) (I b) = I (a + b)
prim 1 (I a) (I b) = I (a - b)
prim 2 (I a) (I b) = I (fromEnum (a < b))
prim 3 a b = Pair a b
prim 4 (Pair a _) _ = a
prim 5 (Pair _ b) _ = b

quote :: E -> Val
quote e = case e of
  K n -> tag 0 (I n); V i -> tag 1 (I i); L b -> tag 2 (quote b)
  A f a -> tag 3 (Pair (quote f) (quote a)); Fix b -> tag 4 (quote b)
  If c a b -> tag 5 (Pair (quote c) (Pair (quote a) (quote b)))
  P o a b -> tag 6 (Pair (I o) (Pair (quote a) (quote b)))
  where tag = Pair . I

self :: E
self = Fix (L (L (switch (car (V 1))
  [ x 0
  , nth `A` x 0 `A` V 0
  , L (ev 1 (x 1) (P 3 (V 0) (V 1)))
  , A (sub (car (x 0))) (sub (cdr (x 0)))
  , Fix (ev 1 (x 1) (P 3 (V 0) (V 1)))
  , If (sub (car (x 0))) second third
  , switch (car (x 0)) [P o second third | o <- [0 .. 5]] ])))
  where
    car p = P 4 p (K 0)
    cdr p = P 5 p (K 0)
    x d = cdr (V (1 + d))
    ev d t r = V (2 + d) `A` t `A` r
    sub t = ev 0 t (V 0)
    second = sub (car (cdr (x 0)))
    third = sub (cdr (cdr (x 0)))
    nth = Fix (L (L (If (V 1) (V 2 `A` P 1 (V 1) (K 1) `A` cdr (V 0)) (car (V 0)))))
    switch t cs = foldr (\(i, c) rest -> If (P 2 t (K i)) c rest) (last cs) (zip [1 ..] (init cs))

runAt :: Int -> E -> Val
runAt 0 e = eval e []
runAt h e = runAt (h - 1) self `apply` quote e `apply` I 0

fib :: E
fib = Fix (L (If (P 2 (V 0) (K 2)) (V 0) (P 0 (call 1) (call 2))))
  where call k = V 1 `A` P 1 (V 0) (K k)

main :: IO ()
main = do
  [n] <- map read <$> getArgs
  case runAt height fib `apply` I n of I v -> print v
