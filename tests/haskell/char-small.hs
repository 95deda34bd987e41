-- Data.Char, and the small modules: Maybe, Either, Tuple, Bool, Ord, Void, Proxy and Bifunctor.
import Data.Bifunctor
import Data.Bool
import Data.Char
import Data.Either
import Data.Functor.Const
import Data.List (sort)
import Data.Maybe
import Data.Ord
import Data.Proxy
import Data.Tuple
import Data.Void

sample :: String
sample = "aZ8f7 \t\0_+$(\233\923\453\178\160\769\8232\20013\1635"

mixed :: [Either Int Char]
mixed = [Left 1, Right 'a', Left 2]

main :: IO ()
main = do
  print [filter p sample | p <- [isUpper, isLower, isAlpha, isLetter, isMark, isNumber, isAlphaNum, isSpace]]
  print [filter p sample | p <- [isPunctuation, isSymbol, isSeparator, isControl, isPrint, isDigit, isOctDigit]]
  print [filter p sample | p <- [isHexDigit, isAscii, isLatin1, isAsciiUpper, isAsciiLower]]
  print (map generalCategory sample, minBound :: GeneralCategory, fromEnum (maxBound :: GeneralCategory))
  print (map toUpper sample, map toLower sample, map toTitle sample, toUpper '\223')
  print (ord 'a', chr 955, map digitToInt "09aF", map intToDigit [0, 15], showLitChar '\n' "")
  print (readLitChar "\\nab", lexLitChar "\\DELx", readLitChar "")
  print (isJust (Just undefined), isNothing Nothing, fromJust (Just 1), fromMaybe 0 Nothing, maybe 0 succ (Just 1))
  print (listToMaybe [1 ..], maybeToList (Just 1), catMaybes [Just 1, Nothing], mapMaybe listToMaybe ["", "ab"])
  print (lefts mixed, rights mixed, partitionEithers mixed, map isLeft mixed, map isRight mixed)
  print (map (fromLeft 0) mixed, map (fromRight '?') mixed, map (either show pure) mixed, sort mixed)
  print (swap (1, 'a'), bool 1 2 True, comparing Down 1 2, getDown (Down 1), max (Down 1) (Down 2) == Down 1)
  print (Down 3, Just (Down (-1)))
  print (Down 1 + Down 2 == Down 3, getDown (fmap succ (Down 1)))
  print (either absurd id (Right 1), vacuous [] :: [Int], Proxy :: Proxy Int, asProxyTypeOf 1 (Proxy :: Proxy Float))
  print (bimap succ show (1, 2), first succ ('x', 1, 2), map (bimap negate ord) mixed, second succ (1, 2))
  print (first succ (Const 1), fmap not Proxy == Proxy, read "Proxy" :: Proxy Maybe)
