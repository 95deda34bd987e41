-- An array of instructions, whose counter looks like a walk along data.
-- expect 1500: 925
-- expect 3000: 855
import Data.Array
import System.Environment
data I = Push Int | Load Int | Store Int | Add | Mod | Jlt Int | Jmp Int | Halt
run :: Array Int I -> Int -> [Int] -> (Int, Int, Int) -> Int
run code pc stack r@(a, b, c) = case (code ! pc, stack) of
  (Push n, _) -> run code (pc + 1) (n : stack) r
  (Load k, _) -> let !v = if k == 0 then a else if k == 1 then b else c in run code (pc + 1) (v : stack) r
  (Store k, v : s) -> run code (pc + 1) s $! (if k == 0 then (v, b, c) else if k == 1 then (a, v, c) else (a, b, v))
  (Add, y : x : s) -> let !v = x + y in run code (pc + 1) (v : s) r
  (Mod, y : x : s) -> let !v = x `mod` y in run code (pc + 1) (v : s) r
  (Jlt d, y : x : s) -> run code (if x < y then pc + d else pc + 1) s r
  (Jmp d, _) -> run code (pc + d) stack r
  (Halt, _) -> a
asg x k = [Load 0, Load 1, Add, Push k, Add, Push 1009, Mod, Store x]
st k = if k `mod` 5 == 0 then [Load 0, Load 1, Jlt 10] ++ asg 1 k ++ [Jmp 9] ++ asg 0 k else asg (k `mod` 2) k
main = do
  [n] <- map read <$> getArgs
  let body = concatMap st [1 .. 200] ++ [Load 2, Push 1, Add, Store 2, Load 2, Push n]
      code = body ++ [Jlt (negate (length body)), Halt]
  print (run (listArray (0, length code - 1) code) 0 [] (0, 1, 0))
