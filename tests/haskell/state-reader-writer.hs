-- State, Reader and Writer, lazy and strict, through the mtl classes.
{-# LANGUAGE FlexibleContexts #-}
import Control.Applicative
import Control.Exception
import Control.Monad.Identity
import Control.Monad.Reader
import Control.Monad.State
import qualified Control.Monad.State.Strict as Strict
import Control.Monad.Writer
import qualified Control.Monad.Writer.Strict as Strict

tick :: MonadState Int m => m Int
tick = do { n <- get; put (n + 1); modify (* 2); modify' succ; state (\s -> (n, s)) }

logged :: MonadWriter String m => m (Int, String)
logged = censor ('>' :) (pass (fmap (\r -> (r, reverse)) (listen (tell "ab" >> writer (1, "c")))))

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\(ErrorCall _) -> "error") show

main :: IO ()
main = do
  print (runState tick 1, evalState (gets show) 1, execState (tick >> tick) 1, Strict.runState (tick <* tick) 1)
  print (runState (mapState (\(a, s) -> (s, a)) tick) 1, runState (withState negate tick) 1)
  print (evalStateT (tick <|> pure 9) 1 :: [Int], execStateT (withStateT succ (mapStateT (take 1) (mplus tick tick))) 1)
  print (runStateT (fail "no") 1 :: Maybe ((), Int), take 2 (evalState (mfix (\r -> (: r) <$> tick)) 1))
  print (take 3 (evalState (mapM (const tick) [1 ..]) 0), take 3 (execWriter (mapM_ (tell . pure) [1 ..]) :: [Int]))
  attempt (evalState (undefined >> return 1) ()) >> attempt (Strict.evalState (undefined >> return 1) ())
  attempt (evalState (modify undefined >> return 1) ()) >> attempt (Strict.evalState (modify' undefined >> return 1) ())
  attempt (fst (runWriter (undefined >> tell "" >> return 1)))
  attempt (fst (Strict.runWriter (undefined >> tell "" >> return 1)))
  print (runWriter logged, Strict.runWriter logged, runWriter (listens length logged), execWriterT logged :: [String])
  print (runWriter (mapWriter (\(a, w) -> (w, [a])) logged), runWriterT (mapWriterT (take 1) (logged <|> empty)))
  print (runReader ((,,) <$> ask <*> local succ (asks show) <*> reader negate) 1, (local succ ask :: Int -> Int) 1)
  print (runReader (withReader length (mapReader succ ask)) "ab", runReaderT (ask <|> lift [0]) 1)
  print (runReaderT (withReaderT succ (mapReaderT (take 1) ask)) 1)
  print (runIdentity (runIdentityT (mapIdentityT id (lift (pure 1)))))
  runStateT (runWriterT (runReaderT (ask >>= put >> tick >>= liftIO . print >> logged) 5)) 0 >>= print
