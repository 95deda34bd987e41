module System.Environment where

import qualified Untyped.System.Environment as Untyped

getArgs :: IO [String]
getProgName :: IO String
getEnvironment :: IO [(String, String)]
lookupEnv :: String -> IO (Maybe String)
getEnv :: String -> IO String
