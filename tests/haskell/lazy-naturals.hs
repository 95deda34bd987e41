-- The library asks no more of an instance or an argument than GHC's does.
import Data.Foldable (toList)
import Data.Int (Int8)
import Data.List (genericLength)
import qualified Data.List.NonEmpty as NonEmpty
import qualified Data.Map as Map
import Data.Semigroup (Arg (..))
import qualified Data.Sequence as Seq
import qualified Data.Set as Set

data Nat = Z | S Nat deriving (Eq, Ord)

instance Num Nat where
  Z + n = n
  S m + n = S (m + n)
  m - n = fromInteger (toInteger m - toInteger n)
  m * n = fromInteger (toInteger m * toInteger n)
  abs = id
  signum = min 1
  fromInteger n = if n <= 0 then Z else S (fromInteger (n - 1))

instance Enum Nat where
  toEnum = fromIntegral
  fromEnum = fromIntegral

instance Real Nat where
  toRational = fromIntegral

instance Integral Nat where
  quotRem m n = case quotRem (toInteger m) (toInteger n) of (q, r) -> (fromInteger q, fromInteger r)
  toInteger Z = 0
  toInteger (S n) = 1 + toInteger n

main :: IO ()
main = do
  print (even (4 :: Nat), 2 ^ (10 :: Nat), genericLength [1 ..] > (5 :: Nat), gcd (-128) (6 :: Int8))
  print (NonEmpty.head (pure 1 <> undefined), Seq.index (Seq.replicate (10 ^ 12) 'a') 99999)
  print [toList (Seq.replicate n 'a' Seq.|> 'b') | n <- [0 .. 7]]
  print (Map.fromListWith (-) [(Arg 1 'a', 1), (Arg 1 'b', 5)], Set.fromAscList [Arg 1 'a', Arg 1 'b'])
