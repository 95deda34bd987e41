-- Making IOErrors and taking them apart.
import Control.Exception
import System.IO
import System.IO.Error

main :: IO ()
main = do
  let made = [mkIOError kind "here" Nothing (Just "f") | kind <- [eofErrorType, alreadyInUseErrorType, userErrorType]]
  print (made, map isEOFError made, map isAlreadyInUseError made, map isUserError made, map ioeGetErrorString made)
  print (annotateIOError (ioeSetFileName (userError "x") "f") "l" Nothing (Just "g"), ioeGetErrorType (userError ""))
  Left missing <- tryIOError (readFile "/no/such/file")
  print (ioeGetFileName missing, ioeGetErrorType missing, isDoesNotExistError missing, ioeGetErrorString missing)
  Left changed <- try (modifyIOError (`ioeSetErrorString` "why") (ioError (head made)))
  print (changed, ioeGetLocation changed, ioeGetHandle (ioeSetHandle changed stdin) == Just stdin)
  print (latin1, utf8)
