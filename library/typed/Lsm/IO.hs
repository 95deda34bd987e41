{-# LANGUAGE NoImplicitPrelude #-}
-- The types of the Prelude's actions.
module Lsm.IO where

import Lsm.Base
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.Exception as Untyped
import qualified Untyped.Lsm.IO as Untyped
import qualified Untyped.Lsm.IOError as Untyped

-- What the machine shows and compares by its constructors.
data Structural

instance Eq Structural where
  a == b = prim'Eq a b

instance Show Structural where
  showsPrec = Untyped.showsPrec

data Handle deriving (Eq, Show) via Structural
data IOException deriving Eq via Structural

instance Show IOException where
  show = Untyped.standardWording

type IOError = IOException
type FilePath = String

stdin, stdout, stderr :: Handle
putChar :: Char -> IO ()
putStr, putStrLn :: String -> IO ()
writeAt :: Site -> Handle -> String -> IO ()
getChar :: IO Char
getLine, getContents :: IO String
interact :: (String -> String) -> IO ()
readFile :: FilePath -> IO String
writeFile, appendFile :: FilePath -> String -> IO ()
userError :: String -> IOError
ioError :: IOError -> IO a

print :: Show a => a -> IO ()
print x = putStrLn (show x)

catchIOError :: IO a -> (IOError -> IO a) -> IO a
catchIOError action handler =
  Untyped.catchRaise action $ \raised -> case Untyped.plainOf (Untyped.exceptionOf raised) of
  exception -> if Untyped.typeOfException exception == (5 :: Int) then handler exception else raised
