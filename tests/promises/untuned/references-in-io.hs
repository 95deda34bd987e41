-- An imperative language whose variables are IORefs; the guest sums digits.
-- expect 29000: 545500
-- expect 58000: 1176000
-- expect 430000: 10290000
import System.Environment (getArgs)
import Data.IORef
import Control.Monad

data E = N Int | V String | E :+ E | E :/ E | E :% E | E :< E
data S = String := E | While E [S]
infix 1 :=
type Env = [(String, IORef Int)]

ref :: Env -> String -> IORef Int
ref env x = maybe (error x) id (lookup x env)

expr :: Env -> E -> IO Int
expr env e = case e of
  N n -> return n
  V x -> readIORef (ref env x)
  a :+ b -> op (+) a b
  a :/ b -> op div a b
  a :% b -> op mod a b
  a :< b -> op (\x y -> fromEnum (x < y)) a b
  where op f a b = f <$> expr env a <*> expr env b

stmt :: Env -> S -> IO ()
stmt env (x := e) = expr env e >>= \v -> writeIORef (ref env x) $! v
stmt env w@(While c b) = do
  v <- expr env c
  when (v /= 0) (mapM_ (stmt env) b >> stmt env w)

general, hand :: Int -> IO Int
general n = do
  env <- forM [("n", n), ("i", 0), ("x", 0), ("s", 0)] $ \(x, v) -> (,) x <$> newIORef v
  stmt env $ While (V "i" :< V "n")
    ["x" := V "i", While (V "x") ["s" := V "s" :+ (V "x" :% N 10), "x" := V "x" :/ N 10], "i" := V "i" :+ N 1]
  readIORef (ref env "s")
hand n = do
  [i, x, s] <- replicateM 3 (newIORef 0)
  let inner = do
        v <- readIORef x
        when (v /= 0) $ modifyIORef' s (+ v `mod` 10) >> modifyIORef' x (`div` 10) >> inner
      outer = do
        v <- readIORef i
        when (v < n) $ writeIORef x v >> inner >> modifyIORef' i (+ 1) >> outer
  outer
  readIORef s

main :: IO ()
main = do
  [mode, size] <- getArgs
  r <- (if mode == "general" then general else hand) (read size)
  print r
