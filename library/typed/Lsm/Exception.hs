module Lsm.Exception where

import Lsm.Base (retype)
import Lsm.IO (IOException, Structural)
import Lsm.Typeable
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.Exception as Untyped

class (Typeable e, Show e) => Exception e where
  toException :: e -> SomeException
  fromException :: SomeException -> Maybe e
  displayException :: e -> String
  toException e = SomeException e
  fromException (SomeException e) = cast e
  displayException e = show e

data SomeException = forall e. Exception e => SomeException e

instance Show SomeException where
  showsPrec d (SomeException e) = showsPrec d e

instance Exception SomeException where
  toException e = e
  fromException e = Just e
  displayException (SomeException e) = displayException e

-- These have the constructors of the untyped ones, which the machine raises.
data ErrorCall = ErrorCall String deriving (Eq, Ord) deriving Show via Structural
data PatternMatchFail = PatternMatchFail String deriving Show via Structural
data AssertionFailed = AssertionFailed String deriving Show via Structural
data ArithException = Overflow | Underflow | LossOfPrecision | DivideByZero | Denormal | RatioZeroDenominator
  deriving (Eq, Ord) deriving Show via Structural
data ArrayException = IndexOutOfBounds String | UndefinedElement String deriving (Eq, Ord) deriving Show via Structural
data NonTermination = NonTermination deriving Show via Structural
data AsyncException = StackOverflow | HeapOverflow | ThreadKilled | UserInterrupt
  deriving (Eq, Ord) deriving Show via Structural
data ExitCode = ExitSuccess | ExitFailure Int deriving (Eq, Ord, Show, Read)

instance Exception ErrorCall
instance Exception PatternMatchFail
instance Exception AssertionFailed
instance Exception ArithException
instance Exception ArrayException
instance Exception NonTermination
instance Exception AsyncException
instance Exception ExitCode
instance Exception IOException

throwIO :: HasCallStack => Exception e => e -> IO a
throwIO e = let some = toException e in Untyped.IO'Thrown callSite' (Untyped.Exception'Typed (plain some) some)

-- What untyped code takes it for.
plain :: SomeException -> Structural
plain some
  | Just code <- fromException some = retype (code :: ExitCode)
  | Just failure <- fromException some = retype (failure :: IOException)
  | Just (ErrorCall message) <- fromException some = retype (ErrorCall message)
  | otherwise = retype (ErrorCall ("uncaught exception: " ++ show some))

-- The exception of a raise.
caught :: IO a -> SomeException
caught raised = case Untyped.typeOfException exception :: Int of
    0 -> case exception of Untyped.Exception'Typed _ some -> some
    1 -> SomeException (retype exception :: ErrorCall)
    2 -> SomeException (retype exception :: PatternMatchFail)
    3 -> SomeException (retype exception :: ArithException)
    4 -> SomeException NonTermination
    5 -> SomeException (retype exception :: IOException)
    _ -> SomeException (retype exception :: ExitCode)
  where exception = Untyped.exceptionOf raised :: Structural

-- `select` gives the handler's action, or nothing to pass the exception on.
catchSome :: IO a -> (SomeException -> Maybe (IO a)) -> IO a
catchSome action select = Untyped.catchRaise action (\raised -> maybe raised id (select (caught raised)))
