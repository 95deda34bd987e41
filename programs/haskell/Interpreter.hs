-- An interpreter in the style of mtl, whose guest adds up the squares below a bound.
-- expect 1000: 332833500
-- expect 20000000: 4864000
{-# LANGUAGE FlexibleContexts #-}
import Control.Monad.Except
import Control.Monad.State.Strict
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

data Expr = Lit Int | Var String | Op (Int -> Int -> Int) Expr Expr
data Stmt = String := Expr | While Expr [Stmt]
type Store = Map.Map String Int

eval :: (MonadState Store m, MonadError String m) => Expr -> m Int
eval (Lit n) = pure n
eval (Var x) = gets (Map.lookup x) >>= maybe (throwError ("unbound: " ++ x)) pure
eval (Op f a b) = f <$> eval a <*> eval b

exec :: (MonadState Store m, MonadError String m) => Stmt -> m ()
exec (x := e) = eval e >>= modify' . Map.insert x
exec loop@(While test body) = do
  v <- eval test
  when (v /= 0) (mapM_ exec body >> exec loop)

squares :: Int -> [Stmt]
squares n =
  [ "i" := Lit 0
  , "sum" := Lit 0
  , While (Op (-) (Lit n) (Var "i"))
      [ "sum" := Op mod (Op (+) (Var "sum") (Op (*) (Var "i") (Var "i"))) (Lit 1000000007)
      , "i" := Op (+) (Var "i") (Lit 1)
      ]
  ]

main :: IO ()
main = do
  [n] <- map read <$> getArgs
  either fail print (evalStateT (mapM_ exec (squares n) >> eval (Var "sum")) Map.empty)
