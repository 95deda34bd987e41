-- Negative numbers in `read`, instances of Read, and the parsers of ReadPrec.
import Data.Array
import Data.Functor.Const
import Data.Functor.Identity
import Data.Ord
import Data.Sequence (Seq)
import Text.Read

data T = A Int | B Double Double | Int :* Int deriving (Show, Read)
data E = L Int | E :+ E deriving Show

instance Read E where
  readPrec = parens (prec 10 leaf +++ prec 5 pair)
    where
      leaf = do { Ident "L" <- lexP; L <$> step readPrec }
      pair = do { a <- step readPrec; Symbol ":+" <- lexP; (a :+) <$> step readPrec }
  readListPrec = readListPrecDefault

main :: IO ()
main = do
  print (readMaybe "Just -3" :: Maybe (Maybe Int), map readMaybe ["A -1", "B -1.5 -2", "-1 :* -2", "A"] :: [Maybe T])
  print (map readMaybe ["L 1", "((L 1) :+ (L 2 :+ L 3))", "L 1 :+ L 2 :+ L 3"] :: [Maybe E])
  print (read "[L 1, L 2 :+ L 3]" :: [E], readMaybe "Just L 1" :: Maybe (Maybe E), read "Just (L 1)" :: Maybe E)
  print [fst <$> readPrec_to_S lexP 0 s | s <- ["x'", " ->", "+", "'a'", "\"s\"", "(", "", "_"]]
  print (readPrec_to_S (get <++ pfail >> look) 0 "ab", readPrec_to_S readPrec 0 "1 2" :: [(Int, String)])
  print (read "array (0,1) [(0,'a'),(1,'b')]" :: Array Int Char, read "fromList [1]" :: Seq Int)
  print (read "(Identity 1,Const 2,Down 3)" :: (Identity Int, Const Int (), Down Int))
