-- Numeric and Text.Printf.
import Data.Char
import Data.Int
import Data.Word
import Numeric
import System.IO
import Text.Printf

i :: Int -> Int
i = id

r :: Double -> Double
r = id

main :: IO ()
main = do
  print [showInt 42 "!", showHex (255 :: Word8) "", showOct 64 "", showIntAtBase 2 intToDigit 10 "", showHex 0 ""]
  print [showSigned showInt 7 (-3) "", showSigned showInt 6 (-3) "", showFloat (0.1 :: Float) ""]
  print [f d x "" | f <- [showFFloat, showEFloat], d <- [Nothing, Just 0, Just 2], x <- [0, 1234.567, -0.005]]
  print [f d x "" | f <- [showGFloat, showFFloatAlt, showGFloatAlt], d <- [Nothing, Just 0], x <- [12, 1e22, 0.01]]
  print (floatToDigits 10 123.25, floatToDigits 10 0, floatToDigits 2 0.375, fromRat 0.25 :: Double)
  print (readDec "12x", readDec "-1", readHex "fFg", readOct "78", readInt 2 (`elem` "01") digitToInt "1012")
  print (readFloat "1.5e2x" :: [(Double, String)], readSigned readDec "-5 r", lexDigits "12ab")
  printf "%d|%5d|%-5d|%05d|%+d|% d|%.3d|%%\n" (i 1) (i (-2)) (i 3) (i (-4)) (i 5) (i 6) (i 7)
  printf "%x|%X|%o|%b|%#x|%#o|%u\n" (255 :: Word) (255 :: Word16) (8 :: Word32) (5 :: Word8) (i 255) (i 8) (3 :: Word64)
  printf "%d %d %d %d %d\n" (-1 :: Int8) (2 :: Int16) (3 :: Int32) (4 :: Int64) (2 ^ 70 :: Integer)
  printf "%x\n" (-1 :: Int)
  printf "%f|%.2f|%8.3f|%-8.1f|%08.2f|%.0f\n" (r 1.5) (r 2.675) (r pi) (r 0.25) (r (-1.5)) (r 2.5)
  printf "%f\n" (0.1 :: Float)
  printf "%e|%.2e|%g|%g|%.3g\n" (r 1234.5) (r 1234.5) (r 0.5) (r 1e-3) (r 1e10)
  printf "%s|%6s|%-6s|%.2s|%c|%3c\n" "a" "bc" "de" "fgh" 'i' 'j'
  printf "%*d|%.*f\n" (4 :: Int) (7 :: Int) (1 :: Int) (r 2.25)
  printf "%v %v %v\n" (1 :: Int) (r 2.5) "s"
  putStrLn (printf "%s has %d" "text" (length (printf "%5d" (1 :: Int) :: String)))
  hPrintf stdout "%s %d\n" "handle" (1 :: Int)
  mapM_ (uncurry (printf "%d=%s\n")) (zip [1 :: Int ..] ["a", "b"])
