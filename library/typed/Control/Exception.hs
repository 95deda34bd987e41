module Control.Exception
  ( module Control.Exception, Exception (..), SomeException (..), IOException, ErrorCall (..), ArithException (..)
  , ArrayException (..), AssertionFailed (..), PatternMatchFail (..), NonTermination (..), AsyncException (..)
  , throwIO, ioError
  ) where

import Lsm.Exception
import Lsm.IO (IOException)
import qualified Untyped.Control.Exception as Untyped
import qualified Untyped.Lsm.Mutable as Mutable

data Handler a = forall e. Exception e => Handler (e -> IO a)

instance Functor Handler where
  fmap f (Handler handler) = Handler (fmap f . handler)

evaluate :: a -> IO a
finally, onException :: IO a -> IO b -> IO a
bracket, bracketOnError :: IO a -> (a -> IO b) -> (a -> IO c) -> IO c
bracket_ :: IO a -> IO b -> IO c -> IO c
mask, uninterruptibleMask :: ((forall a. IO a -> IO a) -> IO b) -> IO b
mask_, uninterruptibleMask_ :: IO a -> IO a

throw :: HasCallStack => Exception e => e -> a
throw e = prim'Raise (throwIO e)

assert :: HasCallStack => Bool -> a -> a
assert holds x = if holds then x else throw (AssertionFailed "Assertion failed")

catch :: Exception e => IO a -> (e -> IO a) -> IO a
catch action handler = catchSome action (\some -> fmap handler (fromException some))

handle :: Exception e => (e -> IO a) -> IO a -> IO a
handle handler action = catch action handler

catches :: IO a -> [Handler a] -> IO a
catches action handlers = catchSome action (\some -> foldr (offer some) Nothing handlers)
  where offer some (Handler handler) others = maybe others (Just . handler) (fromException some)

catchJust :: Exception e => (e -> Maybe b) -> IO a -> (b -> IO a) -> IO a
catchJust select action handler = catchSome action (\some -> fmap handler (fromException some >>= select))

handleJust :: Exception e => (e -> Maybe b) -> (b -> IO a) -> IO a -> IO a
handleJust select handler action = catchJust select action handler

try :: Exception e => IO a -> IO (Either e a)
try action = tryJust Just action

tryJust :: Exception e => (e -> Maybe b) -> IO a -> IO (Either b a)
tryJust select action = catchJust select (fmap Right action) (return . Left)

mapException :: (Exception e, Exception f) => (e -> f) -> a -> a
mapException change x = Mutable.runST (evaluate x `catch` (throwIO . change))
