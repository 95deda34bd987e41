-- Messages on standard error, written when the value is evaluated.
module Debug.Trace where

import Lsm.Base (forceElements)
import Lsm.IO (stderr, writeAt)

trace :: String -> a -> a
trace message x = forceElements message `seq` prim'Trace message `seq` x

traceShow :: Show a => a -> b -> b
traceShow shown x = trace (show shown) x

traceId :: String -> String
traceId message = trace message message

traceShowId :: Show a => a -> a
traceShowId x = traceShow x x

traceM :: Applicative m => String -> m ()
traceM message = trace message (pure ())

traceShowM :: (Show a, Applicative m) => a -> m ()
traceShowM x = traceM (show x)

traceIO :: String -> IO ()
traceIO message = writeAt 0 stderr (message ++ "\n")

-- There is no call stack to add.
traceStack :: String -> a -> a
traceStack message x = trace message x
