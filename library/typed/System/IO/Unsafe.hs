module System.IO.Unsafe where

import qualified Untyped.System.IO.Unsafe as Untyped

unsafePerformIO, unsafeDupablePerformIO :: IO a -> a
unsafeInterleaveIO :: IO a -> IO a
