-- A Lox tree walker with chained IORef Map scopes and return as an exception; the guest uses counters and Fibonacci.
-- expect 5500: 15176150
-- expect 11000: 60602300
-- expect 880000: 387208184000
-- limit: 2.5
import Control.Exception
import Control.Monad
import Data.IORef
import qualified Data.Map as M
import System.Environment

data Expr = Num Int | Var String | Assign String Expr | Bin Char Expr Expr | Call Expr [Expr]
data Stmt = Do Expr | Decl String Expr | Fun String [String] [Stmt] | If Expr [Stmt] | While Expr [Stmt] | Return Expr
data Value = Nil | N !Int | B !Bool | Closure [String] [Stmt] Env
type Env = [IORef (M.Map String Value)]
newtype Ret = Ret Value
instance Show Ret where show _ = "return outside function"
instance Exception Ret

scopeOf :: Env -> String -> IO (IORef (M.Map String Value))
scopeOf [] x = ioError (userError ("undefined variable " ++ x))
scopeOf (s : ss) x = readIORef s >>= \m -> if M.member x m then pure s else scopeOf ss x

eval :: Env -> Expr -> IO Value
eval _ (Num n) = pure (N n)
eval env (Var x) = (M.! x) <$> (scopeOf env x >>= readIORef)
eval env (Assign x e) = do { v <- eval env e; s <- scopeOf env x; modifyIORef' s (M.insert x v); pure v }
eval env (Bin o a b) = do
  N x <- eval env a
  N y <- eval env b
  pure $! case o of { '+' -> N (x + y); '-' -> N (x - y); '%' -> N (x `mod` y); _ -> B (x < y) }
eval env (Call f as) = do
  Closure ps body cenv <- eval env f
  vs <- mapM (eval env) as
  s <- newIORef (M.fromList (zip ps vs))
  (mapM_ (exec (s : cenv)) body >> pure Nil) `catch` \(Ret v) -> pure v

exec :: Env -> Stmt -> IO ()
exec env s = case s of
    Do e -> void (eval env e)
    Decl x e -> eval env e >>= define x
    Fun f ps b -> define f (Closure ps b env)
    If c b -> test c (block b)
    While c b -> test c (block b >> exec env s)
    Return e -> eval env e >>= throwIO . Ret
  where
    define x v = modifyIORef' (head env) (M.insert x v)
    block b = newIORef M.empty >>= \sc -> mapM_ (exec (sc : env)) b
    test c k = do { B v <- eval env c; when v k }

guest :: [Stmt]
guest =
  [ Fun "fib" ["k"] [If (Bin '<' (Var "k") (Num 2)) [Return (Var "k")], Return (Bin '+' (fib 1) (fib 2))]
  , Fun "counter" ["c"] [Fun "add" ["d"] [Return (Assign "c" (Bin '+' (Var "c") (Var "d")))], Return (Var "add")]
  , Decl "total" (Call (Var "counter") [Num 0]), Decl "i" (Num 0)
  , While (Bin '<' (Var "i") (Var "n"))
      [ Decl "c" (Call (Var "counter") [Var "i"])
      , Do (Call (Var "c") [Call (Var "fib") [Bin '%' (Var "i") (Num 10)]])
      , Do (Call (Var "total") [Call (Var "c") [Num 1]]), Do (Assign "i" (Bin '+' (Var "i") (Num 1))) ] ]
  where fib d = Call (Var "fib") [Bin '-' (Var "k") (Num d)]

general, hand :: Int -> IO Int
general n = do
  g <- newIORef (M.singleton "n" (N n))
  mapM_ (exec [g]) guest
  N r <- eval [g] (Call (Var "total") [Num 0])
  pure r

hand n = do
  let fib k = if k < 2 then k else fib (k - 1) + fib (k - 2)
      counter c = newIORef c >>= \r -> pure (\d -> modifyIORef' r (+ d) >> readIORef r)
  total <- counter 0
  forM_ [0 .. n - 1] $ \i -> do { c <- counter i; _ <- c (fib (i `mod` 10)); c 1 >>= total }
  total 0

main :: IO ()
main = do
  [which, n] <- getArgs
  (if which == "hand" then hand else general) (read n) >>= print
