-- Lifted operations of the transformers, lazy state threads, and Data.Unique.
import Control.Monad.Cont
import Control.Monad.RWS
import Control.Monad.ST.Lazy
import Control.Monad.Trans.Except
import Control.Monad.Trans.Maybe (MaybeT (..))
import qualified Control.Monad.Trans.State as State
import Control.Monad.Writer (WriterT (..))
import Data.List.NonEmpty (NonEmpty (..))
import Data.STRef.Lazy
import Data.Unique

counting :: Int -> [Int]
counting step = runST (newSTRef 0 >>= \ref -> sequence (repeat (modifySTRef ref (+ step) >> readSTRef ref)))

main :: IO ()
main = do
  print (take 3 (counting 1), take 3 (counting 2), runST (undefined >> return 1))
  print (runCont (runRWST (callCC (\leave -> put 1 >> tell "a" >> leave 'x' >> return 'y')) () 0) id)
  print [runCont (State.runStateT (way callCC (\leave -> put 1 >> leave ())) 0) id
    | way <- [State.liftCallCC, State.liftCallCC']]
  print (runExcept (State.runStateT (State.liftCatch catchE (put 1 >> lift (throwE "e")) return) 0))
  print (fmap (take 2) (mfix (\xs -> MaybeT [Just (1 : xs)])), fmap (take 2) (mfix (\xs -> (1 : xs) :| [2 : xs])))
  print (evalRWS (take 2 <$> mfix (\xs -> asks (: xs))) 1 () :: ([Int], ()), traverse Just (WriterT [(1, "w")]))
  uniques <- replicateM 2 newUnique
  print [a == b | a <- uniques, b <- uniques]
