-- Inference and generalization, the monomorphism restriction and defaulting.
import Data.List (genericLength)

compose f g x = f (g x)

average xs = sum xs / genericLength xs

isEven 0 = True
isEven n = isOdd (n - 1)
isOdd 0 = False
isOdd n = isEven (n - 1)

-- Restricted: a later use fixes `wrapping` at Int, and `big` defaults to Integer.
wrapping = 2 ^ 64 + 1
big = 2 ^ 64
plus = (+)
(low, high) = (1, 2.5)

general :: Num a => a
general = 2 ^ 64

nothing = []

data Nested a = Flat a | Nest (Nested [a])

render :: Show a => Nested a -> String
render (Flat x) = show x
render (Nest inner) = render inner

pairUp x = let with y = (x, y) in (with 'a', with True)

main = do
  print (compose show succ 1, compose not null "a", average [1, 2], average [1, 2 :: Rational])
  print (isEven (10 :: Int), isOdd 3.0, pairUp ())
  print (wrapping, replicate wrapping 'x', big, plus 1 2, plus 0.5 1, low, high)
  print (general :: Int, general :: Integer, general :: Float, 'a' : nothing, True : nothing)
  print (render (Nest (Nest (Flat [[1], [2]]))))
  let twice f = f . f
      double x = x + x
      shared = 3
  print (twice double 1, twice double 0.25, twice tail "abc", shared, shared / 2)
  print (fromIntegral (length "ab") / 4, truncate 1e20, read "1" + 1, toEnum 3 + 0.5, show 1, 7 `div` 2)
