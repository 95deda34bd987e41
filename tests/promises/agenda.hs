-- Actions wait in a small Map, whose keys are not known until they run.
-- expect 1000: 378916
-- expect 20000: 630466
import Control.Monad (when)
import Data.IORef
import qualified Data.Map as Map
import System.Environment (getArgs)

type Agenda = IORef (Map.Map (Int, Int) (IO ()))

run :: Agenda -> IO ()
run agenda = readIORef agenda >>= maybe (return ()) next . Map.minView
  where next (action, rest) = writeIORef agenda rest >> action >> run agenda

main :: IO ()
main = do
  [n] <- map read <$> getArgs
  agenda <- newIORef Map.empty
  total <- newIORef 0
  let at time who = when (time < n) $ modifyIORef agenda (Map.insert (time, who) (wake time who))
      wake time who = do
        modifyIORef' total (\t -> (t * 31 + who) `mod` 1000003)
        t <- readIORef total
        at (time + 1 + t `mod` 13) who
  mapM_ (at 0) [1 .. 12]
  run agenda
  readIORef total >>= print
