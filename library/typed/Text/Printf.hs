module Text.Printf (printf, hPrintf, PrintfType, HPrintfType, PrintfArg, IsChar) where

import Data.Int
import Data.Word
import Lsm.Base (Machine, retype)
import System.IO
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.Format as Untyped

printf :: PrintfType r => String -> r
printf format = printing format []

hPrintf :: HPrintfType r => Handle -> String -> r
hPrintf handle format = printingTo handle format []

-- The arguments come last first.
formatted :: String -> [Machine] -> String
formatted format arguments = go (Untyped.collect Just format) (reverse arguments)
  where
    go :: Machine -> [Machine] -> String
    go partial rest = case (Untyped.isFunction partial, rest) of
      (True, x : more) -> go (retype partial x) more
      (True, []) -> error "printf: argument list ended prematurely"
      (False, []) -> maybe "" id (retype partial)
      (False, _) -> error "printf: formatting string ended prematurely"

class PrintfType r where
  printing :: String -> [Machine] -> r

instance IsChar c => PrintfType [c] where
  printing format arguments = retype (formatted format arguments)

instance a ~ () => PrintfType (IO a) where
  printing = printingTo stdout

instance (PrintfArg a, PrintfType r) => PrintfType (a -> r) where
  printing format arguments = \x -> printing format (plain x : arguments)

class HPrintfType r where
  printingTo :: Handle -> String -> [Machine] -> r

instance a ~ () => HPrintfType (IO a) where
  printingTo handle format arguments = hPutStr handle (formatted format arguments)

instance (PrintfArg a, HPrintfType r) => HPrintfType (a -> r) where
  printingTo handle format arguments = \x -> printingTo handle format (plain x : arguments)

class IsChar c
instance IsChar Char

class PrintfArg a where
  plain :: a -> Machine
  plain = retype

instance PrintfArg Float where
  plain x = prim'Shortest x

instance IsChar c => PrintfArg [c]
instance PrintfArg Char
instance PrintfArg Double
instance PrintfArg Integer
instance PrintfArg Int
instance PrintfArg Int8
instance PrintfArg Int16
instance PrintfArg Int32
instance PrintfArg Int64
instance PrintfArg Word
instance PrintfArg Word8
instance PrintfArg Word16
instance PrintfArg Word32
instance PrintfArg Word64
