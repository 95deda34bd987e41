-- References and mutable arrays in ST and IO.
import Control.Monad
import Control.Monad.ST
import Data.Array.Base (getNumElements, unsafeRead, unsafeWrite)
import Data.Array.IO
import Data.Array.ST
import Data.Array.Unboxed
import Data.Array.Unsafe
import Data.IORef
import Data.STRef
import System.IO.Unsafe

sieve :: Int -> UArray Int Bool
sieve n = runSTUArray $ do
  marks <- newArray (2, n) True
  forM_ [2 .. n] $ \i -> forM_ [2 * i, 3 * i .. n] $ \j -> writeArray marks j False
  return marks

counted :: ST s (Int, Bool, Bool)
counted = do
  a <- newSTRef 1
  b <- newSTRef undefined
  modifySTRef a (+ 1) >> modifySTRef' a (* 5) >> (readSTRef a >>= writeSTRef b)
  n <- readSTRef b
  return (n, a == a, a == b)

main :: IO ()
main = do
  print ([i | (i, True) <- assocs (sieve 30)], runST counted, take 2 (runST (fixST (return . (1 :)))))
  print (runSTArray (thaw (listArray (0, 1) "ab" :: Array Int Char) >>= \m -> m <$ writeArray m 0 'z'))
  stToIO counted >>= print
  r <- newIORef 1
  modifyIORef r undefined >> writeIORef r 2 >> modifyIORef' r (* 3)
  sequence [atomicModifyIORef r (\n -> (n + 1, n)), atomicModifyIORef' r (\n -> (n * 2, n)), readIORef r] >>= print
  later <- unsafeInterleaveIO (readIORef r)
  atomicWriteIORef r 0 >> print (later, r == r, unsafePerformIO (return 1))
  boxed <- newListArray ((0, 0), (1, 1)) "abcd" :: IO (IOArray (Int, Int) Char)
  before <- freeze boxed :: IO (Array (Int, Int) Char)
  readArray boxed (1, 0) >>= writeArray boxed (0, 1)
  getAssocs boxed >>= \now -> print (elems before, now, boxed == boxed)
  mapArray succ boxed >>= mapIndices (0, 1 :: Int) (\i -> (i, i)) >>= getElems >>= print
  flat <- newArray_ (1, 3) :: IO (IOUArray Int Int)
  forM_ [0 .. 2] (\i -> unsafeWrite flat i (i * i))
  (,,) <$> getBounds flat <*> getNumElements flat <*> unsafeRead flat 2 >>= print
  frozen <- unsafeFreeze flat :: IO (UArray Int Int)
  (unsafeThaw frozen :: IO (IOUArray Int Int)) >>= getElems >>= print
