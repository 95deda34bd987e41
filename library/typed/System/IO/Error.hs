module System.IO.Error (module System.IO.Error, IOError, userError, ioError, catchIOError) where

import Lsm.IO (catchIOError)
import qualified Untyped.System.IO.Error as Untyped

ioeGetErrorString :: IOError -> String
isUserError, isEOFError, isDoesNotExistError, isAlreadyExistsError, isPermissionError, isIllegalOperation :: IOError -> Bool

tryIOError :: IO a -> IO (Either IOError a)
tryIOError action = catchIOError (fmap Right action) (return . Left)
