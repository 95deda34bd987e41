module Text.Printf
  ( printf, hPrintf, PrintfType, HPrintfType, PrintfArg (..), IsChar (..), FieldFormatter, FieldFormat (..)
  , FormatAdjustment (..), FormatSign (..), vFmt, formatString, formatChar, formatInt, formatInteger, formatRealFloat
  , errorBadFormat, errorShortFormat, errorMissingArgument, errorBadArgument, perror
  ) where

import Data.Int
import Data.Word
import Lsm.Base (Machine, retype)
import Lsm.Natural
import Lsm.Sized
import System.IO
import qualified Untyped.Lsm.Base as Untyped
import qualified Untyped.Lsm.Format as Untyped
import qualified Untyped.Lsm.Read as Untyped (read)

printf :: PrintfType r => String -> r
printf format = printing format []

hPrintf :: HPrintfType r => Handle -> String -> r
hPrintf handle format = printingTo handle format []

-- It is given a directive's flags, width, precision, modifiers and letter.
type Argument = String -> Int -> Maybe Int -> String -> Char -> String

-- The arguments come last first.
formatted :: String -> [Argument] -> String
formatted format arguments = go (Untyped.collectWith number id Just format) (reverse arguments)
  where
    go :: Machine -> [Argument] -> String
    go partial rest = case (Untyped.isFunction partial, rest) of
      (True, x : more) -> go (retype partial x) more
      (True, []) -> errorMissingArgument
      (False, []) -> maybe "" id (retype partial)
      (False, _) -> errorShortFormat
    number :: Argument -> Int
    number argument = Untyped.read (argument "" 0 Nothing "" 'd')

class PrintfType r where
  printing :: String -> [Argument] -> r

instance IsChar c => PrintfType [c] where
  printing format arguments = map fromChar (formatted format arguments)

instance a ~ () => PrintfType (IO a) where
  printing = printingTo stdout

instance (PrintfArg a, PrintfType r) => PrintfType (a -> r) where
  printing format arguments = \x -> printing format (as'Argument x : arguments)

class HPrintfType r where
  printingTo :: Handle -> String -> [Argument] -> r

instance a ~ () => HPrintfType (IO a) where
  printingTo handle format arguments = hPutStr handle (formatted format arguments)

instance (PrintfArg a, HPrintfType r) => HPrintfType (a -> r) where
  printingTo handle format arguments = \x -> printingTo handle format (as'Argument x : arguments)

class IsChar c where
  toChar :: c -> Char
  fromChar :: Char -> c

instance IsChar Char where
  toChar c = c
  fromChar c = c

data FormatAdjustment = LeftAdjust | ZeroPad
data FormatSign = SignPlus | SignSpace

data FieldFormat = FieldFormat
  { fmtWidth, fmtPrecision :: Maybe Int, fmtAdjust :: Maybe FormatAdjustment, fmtSign :: Maybe FormatSign
  , fmtAlternate :: Bool, fmtModifiers :: String, fmtChar :: Char }

type FieldFormatter = FieldFormat -> ShowS

render :: FieldFormatter -> Argument
render formatter flags width precision modifiers letter =
    formatter (FieldFormat size precision adjustment sign (has '#') modifiers letter) ""
  where
    has flag = flag `elem` flags
    size = if width == 0 then Nothing else Just (abs width)
    adjustment = if has '-' || width < 0 then Just LeftAdjust else if has '0' then Just ZeroPad else Nothing
    sign = if has '+' then Just SignPlus else if has ' ' then Just SignSpace else Nothing

-- For what the untyped `printf` can tell apart: integers, doubles, characters and strings.
plain :: a -> Argument
plain = Untyped.field

formatPlain :: a -> FieldFormatter
formatPlain x (FieldFormat width precision adjustment sign alternate modifiers letter) rest =
    plain x flags (maybe 0 id width) precision modifiers letter ++ rest
  where
    flags = ['-' | Just LeftAdjust <- [adjustment]] ++ ['0' | Just ZeroPad <- [adjustment]]
      ++ ['+' | Just SignPlus <- [sign]] ++ [' ' | Just SignSpace <- [sign]] ++ ['#' | alternate]

vFmt :: Char -> FieldFormat -> FieldFormat
vFmt letter format = if fmtChar format == 'v' then format { fmtChar = letter } else format

formatString :: IsChar c => [c] -> FieldFormatter
formatString text = formatPlain (map toChar text)

formatChar :: Char -> FieldFormatter
formatChar = formatPlain

formatInteger :: Integer -> FieldFormatter
formatInteger = formatPlain

-- With no modifier, a negative number wraps around at the width of its type.
formatInt :: (Integral a, Bounded a) => a -> FieldFormatter
formatInt n format
  | n < 0, null (fmtModifiers format), fmtChar format `elem` "uxXob" =
      formatInteger (toInteger n - 2 * toInteger (minBound `asTypeOf` n)) format
  | otherwise = formatInteger (toInteger n) format

formatRealFloat :: RealFloat a => a -> FieldFormatter
formatRealFloat x
  | isNaN x = formatPlain (0 / 0 :: Double)
  | isInfinite x = formatPlain (if x > 0 then 1 / 0 else -1 / 0 :: Double)
  | isNegativeZero x = formatPlain (-0 :: Double)
  | floatDigits x == 24 = formatArg (realToFrac x :: Float)
  | otherwise = formatPlain (realToFrac x :: Double)

perror :: String -> a
perror message = error ("printf: " ++ message)

errorBadFormat :: Char -> a
errorBadFormat letter = perror ("bad formatting char " ++ show letter)

errorShortFormat, errorMissingArgument, errorBadArgument :: a
errorShortFormat = perror "formatting string ended prematurely"
errorMissingArgument = perror "argument list ended prematurely"
errorBadArgument = perror "bad argument"

class PrintfArg a where
  formatArg :: a -> FieldFormatter
  -- The common types go straight to the untyped code, with no `FieldFormat` in between.
  as'Argument :: a -> Argument
  as'Argument x = render (formatArg x)

instance IsChar c => PrintfArg [c] where
  formatArg = formatString
  as'Argument text = plain (map toChar text)

-- It wraps a negative number around at 64 bits.
instance PrintfArg Machine where
  formatArg = formatPlain
  as'Argument = plain

instance PrintfArg Float where
  formatArg x = formatPlain (prim'Shortest x :: Double)

instance Width a => PrintfArg (Sized a) where
  formatArg = formatInt
  as'Argument n = if raw n < 0 then render (formatInt n) else plain n

deriving via Machine instance PrintfArg Char
deriving via Machine instance PrintfArg Double
deriving via Machine instance PrintfArg Integer
deriving via Machine instance PrintfArg Natural
deriving via Machine instance PrintfArg Word
deriving via Machine instance PrintfArg Word8
deriving via Machine instance PrintfArg Word16
deriving via Machine instance PrintfArg Word32
deriving via Machine instance PrintfArg Word64
deriving via Machine instance PrintfArg Int
deriving via Machine instance PrintfArg Int64
deriving via (Sized Int8) instance PrintfArg Int8
deriving via (Sized Int16) instance PrintfArg Int16
deriving via (Sized Int32) instance PrintfArg Int32
