module System.IO.Error (module System.IO.Error, IOError, userError, ioError, catchIOError) where

import Lsm.IO (Handle, catchIOError)
import qualified Untyped.Lsm.IOError as Parts
import qualified Untyped.System.IO.Error as Untyped

ioeGetErrorString :: IOError -> String
isUserError, isEOFError, isDoesNotExistError, isAlreadyExistsError, isPermissionError, isIllegalOperation :: IOError
  -> Bool

tryIOError :: IO a -> IO (Either IOError a)
tryIOError action = catchIOError (fmap Right action) (return . Left)

modifyIOError :: (IOError -> IOError) -> IO a -> IO a
modifyIOError change action = catchIOError action (ioError . change)

newtype IOErrorType = IOErrorType'Of Int deriving (Eq, Ord)

instance Show IOErrorType where
  show = Parts.kindName

eofErrorType, doesNotExistErrorType, alreadyExistsErrorType, permissionErrorType, illegalOperationErrorType
  :: IOErrorType
eofErrorType = IOErrorType'Of 0
doesNotExistErrorType = IOErrorType'Of 1
alreadyExistsErrorType = IOErrorType'Of 2
permissionErrorType = IOErrorType'Of 3
illegalOperationErrorType = IOErrorType'Of 4

userErrorType, alreadyInUseErrorType, fullErrorType, resourceVanishedErrorType :: IOErrorType
userErrorType = IOErrorType'Of 6
alreadyInUseErrorType = IOErrorType'Of 7
fullErrorType = IOErrorType'Of 8
resourceVanishedErrorType = IOErrorType'Of 9

isEOFErrorType, isDoesNotExistErrorType, isAlreadyExistsErrorType, isPermissionErrorType, isIllegalOperationErrorType
  :: IOErrorType -> Bool
isEOFErrorType = (== eofErrorType)
isDoesNotExistErrorType = (== doesNotExistErrorType)
isAlreadyExistsErrorType = (== alreadyExistsErrorType)
isPermissionErrorType = (== permissionErrorType)
isIllegalOperationErrorType = (== illegalOperationErrorType)

isUserErrorType, isAlreadyInUseErrorType, isFullErrorType, isResourceVanishedErrorType :: IOErrorType -> Bool
isUserErrorType = (== userErrorType)
isAlreadyInUseErrorType = (== alreadyInUseErrorType)
isFullErrorType = (== fullErrorType)
isResourceVanishedErrorType = (== resourceVanishedErrorType)

isAlreadyInUseError, isFullError, isResourceVanishedError :: IOError -> Bool
isAlreadyInUseError = isAlreadyInUseErrorType . ioeGetErrorType
isFullError = isFullErrorType . ioeGetErrorType
isResourceVanishedError = isResourceVanishedErrorType . ioeGetErrorType

mkIOError :: IOErrorType -> String -> Maybe Handle -> Maybe FilePath -> IOError
mkIOError kind location handle path = Parts.detailed kind (location, "", path, handle)

annotateIOError :: IOError -> String -> Maybe Handle -> Maybe FilePath -> IOError
annotateIOError failure location handle path =
  maybe id (flip ioeSetHandle) handle (maybe id (flip ioeSetFileName) path (ioeSetLocation failure location))

ioeGetErrorType :: IOError -> IOErrorType
ioeGetErrorType = Parts.kindOf

ioeGetLocation :: IOError -> String
ioeGetLocation failure = case Parts.detailsOf failure of (location, _, _, _) -> location

ioeGetFileName :: IOError -> Maybe FilePath
ioeGetFileName failure = case Parts.detailsOf failure of (_, _, path, _) -> path

ioeGetHandle :: IOError -> Maybe Handle
ioeGetHandle failure = case Parts.detailsOf failure of (_, _, _, handle) -> handle

ioeSetErrorType :: IOError -> IOErrorType -> IOError
ioeSetErrorType failure kind = Parts.detailed kind (Parts.detailsOf failure)

ioeSetLocation, ioeSetErrorString, ioeSetFileName :: IOError -> String -> IOError
ioeSetLocation failure location = Parts.amend failure (\(_, b, c, d) -> (location, b, c, d))
ioeSetErrorString failure description = Parts.amend failure (\(a, _, c, d) -> (a, description, c, d))
ioeSetFileName failure path = Parts.amend failure (\(a, b, _, d) -> (a, b, Just path, d))

ioeSetHandle :: IOError -> Handle -> IOError
ioeSetHandle failure handle = Parts.amend failure (\(a, b, c, _) -> (a, b, c, Just handle))
