module System.Exit (module System.Exit, ExitCode (..)) where

import Lsm.Exception (ExitCode (..))
import qualified Untyped.System.Exit as Untyped

exitWith :: ExitCode -> IO a
exitSuccess, exitFailure :: IO a
die :: String -> IO a
