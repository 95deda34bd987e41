-- A store in a `Data.Map`, whose sizes must stay known.
-- expect 1500: 925
-- expect 3000: 855
import qualified Data.Map as Map
import Control.Monad.State.Strict
import System.Environment
data E = N Int | V String | Plus E E | Rem E E
data S = String := E | If E E [S] [S] | While E E [S]
ev :: E -> State (Map.Map String Int) Int
ev (N n) = pure n
ev (V x) = gets (Map.! x)
ev (Plus a b) = (+) <$> ev a <*> ev b
ev (Rem a b) = rem <$> ev a <*> ev b
ex :: S -> State (Map.Map String Int) ()
ex (x := e) = do { v <- ev e; v `seq` modify' (Map.insert x v) }
ex (If a b y n) = do { p <- ev a; q <- ev b; mapM_ ex (if p < q then y else n) }
ex w@(While a b body) = do { p <- ev a; q <- ev b; when (p < q) (mapM_ ex body >> ex w) }
st k = if k `mod` 5 == 0 then If (V "s") (V "t") [a "s"] [a "t"] else a (if even k then "s" else "t")
  where a x = x := Rem (Plus (Plus (V "s") (V "t")) (N k)) (N 1009)
main = do
  [n] <- map read <$> getArgs
  let program = While (V "i") (N n) (map st [1 .. 200] ++ ["i" := Plus (V "i") (N 1)])
  print (execState (ex program) (Map.fromList [("s", 0), ("t", 1), ("i", 0)]) Map.! "s")
