-- ExceptT, MaybeT, ContT and RWST, and each mtl class lifted through them.
{-# LANGUAGE FlexibleContexts #-}
import Control.Applicative
import Control.Monad.Cont
import Control.Monad.Except
import Control.Monad.RWS
import qualified Control.Monad.RWS.Strict as Strict
import Control.Monad.Reader
import Control.Monad.State
import Control.Monad.Trans.Cont (evalCont, evalContT, reset, resetT, shift, shiftT)
import Control.Monad.Trans.Except (catchE, except, throwE)
import Control.Monad.Trans.Maybe
import Control.Monad.Writer

step :: MonadRWS Int String Int m => m (Int, String)
step = listen (local (* 2) (ask >>= modify . (+)) >> censor reverse (tell "ab") >> get)

recover :: (MonadState Int m, MonadError String m) => m String
recover = (put 1 >> throwError "e") `catchError` \e -> gets ((e ++) . show)

escape :: (MonadState Int m, MonadCont m) => m Int
escape = callCC (\k -> put 1 >> k () >> put 2) >> get

main :: IO ()
main = do
  print (runState (runExceptT recover) 0, runExcept (runStateT recover 0))
  print (runStateT (runMaybeT recover) 0 :: Either String (Maybe String, Int))
  print (runExcept (runRWST (tell "a" >> recover) () 0), runExcept (runStateT (runWriterT (tell "a" >> recover)) 0))
  print (runExcept (withExcept length (throwE "ab" :: Except String ())))
  print (runExcept (catchE (throwE 1) (except . Right) :: Except () Int))
  print (runExcept (throwE "a" <|> throwE "b" :: Except String ()))
  print (runExcept (mapExcept (fmap succ) (liftEither (Right 1)) :: Except () Int))
  print (ExceptT [Left 'a', Right 1], sum (ExceptT [Left 'a', Right 1]))
  print (runExceptT (withExceptT succ (mapExceptT reverse (ExceptT [Left 'a', Right 1]))), catchError Nothing Just)
  print (runMaybeT (mapMaybeT reverse (MaybeT [Nothing, Just 1] <|> pure 2)), runMaybeT (fail "no") :: [Maybe ()])
  print (runExceptT (maybeToExceptT 'e' (MaybeT [Nothing, Just 1])))
  print (runMaybeT (exceptToMaybeT (ExceptT [Left 1, Right 2])))
  runMaybeT (liftIO (putStr "a") >> mzero >> liftIO (putStr "b")) >>= print
  catchError (throwError (userError "io")) print
  print (runRWS step 1 10, evalRWS step 1 10, execRWS step 1 10, Strict.runRWS step 1 10)
  print (runRWS (runMaybeT (listen (local succ ask <* tell "a"))) 1 ())
  print (runRWS (runExceptT (censor reverse (tell "ab" >> local succ recover))) 1 0)
  print (runRWS (rws (\r s -> (s, r, "w"))) 1 2)
  print (evalRWST (step <|> step) 1 0 :: [((Int, String), String)], execRWST (withRWST (,) (mapRWST (take 1) step)) 1 0)
  print (evalCont (runStateT escape 0), runState (evalContT escape) 0, evalCont (runStateT (runMaybeT escape) 0))
  print (evalCont (runStateT (runReaderT escape ()) 0), evalCont (runStateT (runWriterT (tell "a" >> escape)) 0))
  print (runCont (cont (\k -> k 1 ++ k 2)) show, evalCont (mapCont succ (withCont (. (* 2)) (pure 5))))
  print (evalCont (reset ((+ 1) <$> shift (\k -> pure (k (k 1))))), runReader (evalContT (local succ ask)) 1)
  print (evalContT (resetT (shiftT (\k -> lift (k 1 ++ k 2)))))
  print (runContT (mapContT reverse (withContT id (lift "ab"))) pure)
