-- Handles: the three standard streams, and files. Text is UTF-8, or bytes on a binary handle.
module System.IO (module System.IO, module Standard) where

import Lsm.IO as Standard (Handle, stderr, stdin, stdout)
import Lsm.IO (catchIOError)
import Prelude
import Prelude as Standard (FilePath, IO, appendFile, getChar, getContents, getLine, interact, print, putChar, putStr,
  putStrLn, readFile, readIO, readLn, writeFile)
import qualified Untyped.Lsm.Mutable as Untyped (fixIO)
import qualified Untyped.System.IO as Untyped

data IOMode = ReadMode | WriteMode | AppendMode | ReadWriteMode deriving (Eq, Ord, Enum, Show, Read)
data BufferMode = NoBuffering | LineBuffering | BlockBuffering (Maybe Int) deriving (Eq, Ord, Show, Read)
data SeekMode = AbsoluteSeek | RelativeSeek | SeekFromEnd deriving (Eq, Ord, Enum, Show, Read)
newtype TextEncoding = TextEncoding'Named String

instance Show TextEncoding where
  show (TextEncoding'Named name) = name

openFile, openBinaryFile :: FilePath -> IOMode -> IO Handle
withFile, withBinaryFile :: FilePath -> IOMode -> (Handle -> IO a) -> IO a
hClose, hFlush :: Handle -> IO ()
hIsOpen, hIsClosed, hIsReadable, hIsWritable, hIsEOF :: Handle -> IO Bool
hSeek :: Handle -> SeekMode -> Integer -> IO ()
hTell, hFileSize :: Handle -> IO Integer
hPutStr, hPutStrLn :: Handle -> String -> IO ()
hPutChar :: Handle -> Char -> IO ()
hSetBuffering :: Handle -> BufferMode -> IO ()
hSetBinaryMode :: Handle -> Bool -> IO ()
hSetEncoding :: Handle -> TextEncoding -> IO ()
utf8, localeEncoding, latin1, char8 :: TextEncoding
isEOF :: IO Bool
hGetChar :: Handle -> IO Char
hGetLine, hGetContents, hGetContents' :: Handle -> IO String
getContents' :: IO String
readFile' :: FilePath -> IO String
fixIO :: (a -> IO a) -> IO a

hPrint :: HasCallStack => Show a => Handle -> a -> IO ()
hPrint handle x = hPutStrLn handle (show x)

hIsSeekable :: Handle -> IO Bool
hIsSeekable handle = catchIOError (True <$ hTell handle) (\_ -> return False)

-- lsm does not change the terminal.
hSetEcho :: Handle -> Bool -> IO ()
hSetEcho _ _ = return ()
