-- Immutable arrays, boxed and unboxed, and Ix.
import Control.Exception
import Data.Array
import Data.Array.Base (numElements, unsafeAt)
import qualified Data.Array.Unboxed as U
import Data.Word

fibs :: Array Int Integer
fibs = listArray (0, 80) (0 : 1 : [fibs ! (i - 1) + fibs ! (i - 2) | i <- [2 .. 80]])

a :: Array Int Char
a = listArray (-1, 1) "abcd"

u :: U.UArray (Int, Bool) Word8
u = U.listArray ((0, False), (1, True)) [254 ..] U.// [((1, False), 1), ((1, True), 2)]

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\(SomeException _) -> "error") show

main :: IO ()
main = do
  print (fibs ! 80, a, bounds a, indices a, elems a, assocs a, Just a, listArray (1, 0) "")
  print (a // [(0, 'x'), (0, 'y')], array (1, 2) [(2, 'b'), (1, 'a')], ixmap (0, 1) negate a, accum max a [(0, 'z')])
  print (accumArray (flip (:)) [] ('a', 'b') [('a', 1), ('b', 2), ('a', 3)])
  print (fmap succ a, length a, maximum a, foldr (:) [] a, traverse (\c -> ([c], ())) a, a == a, a < fmap succ a)
  print (u, U.bounds u, U.indices u, U.assocs u, u U.! (0, True), U.amap (+ 1) u, unsafeAt u 1, numElements u)
  print (U.accum (+) u [((0, True), 3)], U.ixmap (0, 1) (\i -> (i, True)) u :: U.UArray Int Word8, u == u, u < u)
  print (U.accumArray (+) 0 (0, 1) [(1, 0.5), (1, 1)] :: U.UArray Int Double, U.amap succ a)
  print (U.elems (U.array (0, 2) [(1, True)] :: U.UArray Int Bool), U.listArray (0, 1) "ab" :: U.UArray Int Char)
  print (range ((0, 'a'), (1, 'b')), index ((0, 0, 0), (2, 2, 2)) (1, 2, 1), inRange (1, 3) 4, rangeSize (3, 1))
  print (range (LT, GT), rangeSize ((0, 0, 0, 0), (1, 1, 1, 1)), range ((), ()), rangeSize ((2, 2), (0, 0)))
  attempt (a ! 2) >> attempt (index (1, 3) 0) >> attempt (array (0, 1) [(0, 'a')] ! 1) >> attempt (a // [(5, 'x')])
  attempt (listArray ((0, 0), (1, 1)) "abcd" ! (0, 2)) >> attempt (bounds (listArray (0, 0) [undefined :: ()]))
  attempt (U.bounds (U.listArray (0, 0) [undefined] :: U.UArray Int Int))
