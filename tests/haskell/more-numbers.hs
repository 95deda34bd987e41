-- printf at each width and of a user's type, Data.Fixed, and the rarer parts of Data.Bits.
import Data.Bits
import Data.Fixed
import Data.Int
import Data.Word
import Numeric.Natural
import Text.Printf

data Colour = Red deriving Show
newtype Metres = Metres Double

instance PrintfArg Colour where
  formatArg x format = formatString (show x) (vFmt 's' format)

instance PrintfArg Metres where
  formatArg (Metres x) format = formatRealFloat x format . showChar 'm'

main :: IO ()
main = do
  printf "%X %u %o %hx %d %x\n" (-1 :: Int8) (-1 :: Int16) (-1 :: Int32) (-1 :: Int8) (-1 :: Int8) (-2 :: Int)
  printf "[%5v|%-5s|%+08.2f|%*d|%*d|%#x]\n" Red Red (Metres 1.5) (3 :: Int) (1 :: Natural) (-3 :: Int) 'a' (9 :: Word8)
  print (-1.005 :: Centi, Just (-1.5 :: Deci), 3 :: Uni, 1 / 3 :: Milli, (-0.15) * 0.15 :: Centi, 2.5e-6 :: Micro)
  print (map read ["1.239", "-1.239", "(2)"] :: [Centi], succ 1 :: Deci, [1, 1.5 .. 3 :: Deci], round (2.5 :: Pico))
  print (showFixed True (1.5 :: Centi), showFixed True (1 :: Nano), properFraction (-1.5 :: Deci), mod' 5.5 (2 :: Deci))
  print (map toIntegralSized [-1, 255, 256 :: Int] :: [Maybe Word8], toIntegralSized (-1 :: Int) :: Maybe Natural)
  print (byteSwap16 0x1234, byteSwap32 0x12345678, byteSwap64 0xff, bitReverse8 3, bitSize (0 :: Int16))
  print (xor True True, popCount True, shiftL True 1, shiftL 5 70 .|. clearBit 7 1 :: Natural, popCount (7 :: Natural))
