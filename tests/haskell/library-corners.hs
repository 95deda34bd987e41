-- Answers in which the library's modules differ from their neighbours.
import Control.Exception
import qualified Data.IntMap as IntMap
import qualified Data.Map as Map
import Data.Semigroup (stimes)
import Numeric (readFloat)
import System.IO

report :: IO a -> IO ()
report action = try action >>= putStrLn . either (\e -> show (e :: IOException)) (const "done")

main :: IO ()
main = do
  print (IntMap.updateLookupWithKey (\_ v -> Just (v + 1)) 1 (IntMap.singleton 1 1))
  print (Map.updateLookupWithKey (\_ v -> Just (v + 1)) 1 (Map.singleton 1 1))
  print [stimes n (Just "a") | n <- [0, 2]]
  print (concatMap readFloat ["0.1", "12e-2 x", "3", "x", "1.5E+2"] :: [(Rational, String)])
  mapM_ report [readFile "no-such-file", getLine, show <$> hGetChar stdin, ioError (userError "mine")]
