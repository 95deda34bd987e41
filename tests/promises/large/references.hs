-- Variables in references, whose contents are part of the state.
-- expect 1500: 408
-- expect 3000: 408
import Data.IORef
import Control.Monad
import System.Environment
data E = N Int | V String | Plus E E | Rem E E
data S = String := E | If E E [S] [S] | While E E [S]
type Env = [(String, IORef Int)]
ref env x = maybe (error x) id (lookup x env)
ev :: Env -> E -> IO Int
ev _ (N n) = pure n
ev env (V x) = readIORef (ref env x)
ev env (Plus a b) = (+) <$> ev env a <*> ev env b
ev env (Rem a b) = rem <$> ev env a <*> ev env b
ex :: Env -> S -> IO ()
ex env (x := e) = do { v <- ev env e; writeIORef (ref env x) $! v }
ex env (If a b y n) = do { p <- ev env a; q <- ev env b; mapM_ (ex env) (if p < q then y else n) }
ex env w@(While a b body) = do { p <- ev env a; q <- ev env b; when (p < q) (mapM_ (ex env) body >> ex env w) }
st k = if k `mod` 5 == 0 then If (V "s") (V "t") [a "s"] [a "t"] else a (if even k then "s" else "t")
  where a x = x := Rem (Plus (Plus (V "s") (V "t")) (N k)) (N 1009)
main = do
  [n] <- map read <$> getArgs
  env <- forM ["s", "t", "i"] (\x -> (,) x <$> newIORef 1)
  ex env (While (V "i") (N n) (map st [1 .. 300] ++ ["i" := Plus (V "i") (N 1)]))
  readIORef (ref env "s") >>= print
