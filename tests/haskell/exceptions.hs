-- Control.Exception, the errors of IO, exit codes and DeepSeq.
{-# LANGUAGE ScopedTypeVariables #-}
import Control.DeepSeq
import Control.Exception
import qualified Data.Map as Map
import System.Exit
import System.IO
import System.IO.Error

data Trouble = Small Int | Large deriving (Eq, Show)

instance Exception Trouble where
  displayException t = "trouble: " ++ show t

instance NFData Trouble where
  rnf (Small n) = rnf n
  rnf Large = ()

report :: IO a -> IO ()
report action = (action >> putStrLn "fine") `catches`
  [ Handler (\(e :: Trouble) -> putStrLn (displayException e))
  , Handler (\(ErrorCall text) -> putStrLn ("error: " ++ text))
  , Handler (\(e :: IOException) -> print (e, isUserError e, ioeGetErrorString e))
  , Handler (\(_ :: PatternMatchFail) -> putStrLn "no match")
  , Handler (\(_ :: AssertionFailed) -> putStrLn "assertion")
  , Handler (\(SomeException e) -> putStrLn ("other: " ++ show e)) ]

main :: IO ()
main = do
  mapM_ report [throwIO Large, throw (Small 1), error "a", errorWithoutStackTrace "b", fail "c"]
  mapM_ report [exitWith (ExitFailure 3), exitSuccess, exitFailure, throwIO Overflow, throwIO StackOverflow]
  mapM_ report [ioError (userError "d"), throwIO NonTermination]
  mapM_ report [assert False (return ()), (\(Just x) -> x) Nothing, throwIO (IndexOutOfBounds "i")]
  report (bracket (1 <$ putStr "open ") (\_ -> putStr "close ") (throwIO . Small))
  report (bracket_ (putStr "in ") (putStr "out ") (return ()) `finally` putStr "last " `onException` putStr "never")
  report (bracketOnError (return ()) (\_ -> putStr "undo ") (\_ -> throwIO Large) `finally` throwIO (Small 2))
  report (mask (\restore -> restore (mask_ (uninterruptibleMask_ (uninterruptibleMask (\_ -> throwIO Large))))))
  report (catchJust (\e -> if e == Large then Just () else Nothing) (throwIO (Small 3)) return)
  report (handleJust (\e -> Just (e :: Trouble)) (putStr . show) (throwIO Large))
  report (evaluate (mapException (\(_ :: ArithException) -> Large) (1 `div` 0)))
  report (handle (\(e :: SomeException) -> throwIO e) (throwIO Large))
  tryJust (\e -> Just (e == DivideByZero)) (evaluate (1 `mod` 0)) >>= print
  print (fromException (toException Large) :: Maybe Trouble, fromException (toException Large) :: Maybe ErrorCall)
  putStrLn (displayException (toException Large))
  Left e <- tryIOError (openFile "no-such-file" ReadMode)
  print (map ($ e) [isDoesNotExistError, isEOFError, isAlreadyExistsError, isPermissionError, isIllegalOperation])
  catchIOError (fail "x") (hPrint stdout) >> hPutStr stdout "a" >> hPutChar stdout '\n' >> hFlush stdout
  mapM_ report [evaluate (rwhnf [error "e"]), evaluate (rnf [Just ('a', Small (error "f"))]), evaluate (rnf not)]
  report (evaluate (force (Map.singleton 'a' (Left (error "g") :: Either Int Double))))
  report (return $!! ('a', (), [LT, error "h"])) >> report ("ab" `deepseq` return ())
