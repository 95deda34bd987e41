-- Enum, Bounded, Show and Read on the standard types.
import Control.Exception
import Data.Word
import Text.Read
import Text.Show

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\(ErrorCall _) -> "error") show

main :: IO ()
main = do
  print ([5 .. 1], [5, 3 .. 0], take 3 [1, 1 .. 1], [1, 1 .. 0], [maxBound - 1 :: Int ..], take 2 [2 ^ 64 ..])
  print ([1.0 .. 3.5], [0.1, 0.2 .. 0.5], [3, 2.5 .. 1 :: Float], take 2 [0.5 ..], succ 1.5, fromEnum (-2.7))
  print (['a' .. 'e'], ['z', 'x' .. 'r'], [False ..], [GT, EQ ..], [() ..], succ 'a', toEnum 955 :: Char)
  print (minBound :: (Bool, Ordering, ()), maxBound :: (Char, Word8), [250, 252 :: Word8 ..])
  attempt (succ True) >> attempt (pred LT) >> attempt (toEnum 2 :: Bool) >> attempt (succ (maxBound :: Int))
  attempt (toEnum 256 :: Word8) >> attempt (toEnum (-1) :: Char) >> attempt (read "x" :: Int)
  print ("a\"\\\n\t\DEL\200\&1\SO\&H\1234", ['\'', '"'], '\'', '\0', "", [""], [[1], []])
  print (Just (Left (-1)) :: Maybe (Either Int ()), Just (Just Nothing :: Maybe (Maybe ())), (-1, [-2]))
  print (1, 2, 3, 4, 5, 6, 7)
  putStrLn (showParen True (shows 1 . showChar ' ' . showString "x") (showsPrec 7 (-1) (showListWith shows [1] "")))
  print (map readMaybe ["1", " 2 ", "(3)", "-4", "- 5", "0x1f", "0o7", "1.0", "", "1 2", "+1"] :: [Maybe Int])
  print (map readMaybe ["1", "1.5e-2", "-2E3", "NaN", "-Infinity", ".5", "5."] :: [Maybe Double])
  print (read "[ (1,\"a\\n\"), (2, ['b']) ]" :: [(Int, String)], read "'\\DEL'" :: Char, read "( )" :: ())
  print (read "Just (Right [True])" :: Maybe (Either () [Bool]), read "(LT,2,3.5)" :: (Ordering, Word, Float))
  print (map readMaybe ["Just (-1)", "((Nothing))", "Just"] :: [Maybe (Maybe Int)])
  print (readEither "" :: Either String Int, readEither "1 x" :: Either String Int, reads "12 r" :: [(Int, String)])
  print (map lex [" ab' c", "<= 1", "1.5e3x", "'a'b", "\"s\" t", "(,", ""])
  print (readParen True reads "(1)x" :: [(Int, String)])
  readIO "[1,2]" >>= \xs -> print (xs :: [Int])
