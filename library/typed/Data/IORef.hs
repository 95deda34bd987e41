module Data.IORef (module Data.IORef, IORef) where

import Lsm.Mutable (IORef)
import qualified Untyped.Data.IORef as Untyped

newIORef :: a -> IO (IORef a)
readIORef :: IORef a -> IO a
writeIORef, atomicWriteIORef :: IORef a -> a -> IO ()
modifyIORef, modifyIORef' :: IORef a -> (a -> a) -> IO ()
atomicModifyIORef, atomicModifyIORef' :: IORef a -> (a -> (a, b)) -> IO b
