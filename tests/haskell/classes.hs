-- Classes: superclasses, defaults, constrained methods, result polymorphism and higher kinds.
{-# LANGUAGE ConstraintKinds, FlexibleInstances, InstanceSigs, KindSignatures, ScopedTypeVariables #-}
import Data.Kind (Type)

class Named a where
  name :: a -> String
  name _ = "thing"
  names :: [a] -> String
  names = unwords . map name

class (Named a, Ord a) => Sized a where
  smallest :: a
  scaled :: Num n => a -> n -> n

instance Named ()
instance Named Bool where name = show
instance Named Char where { name c = [c]; names = id }
instance Named a => Named [a] where name = names
instance Named (Maybe Bool) where name = maybe "none" name

instance (Named a, Named b) => Named (a, b) where
  name :: (a, b) -> String
  name (a, b) = name (a :: a) ++ "&" ++ name b

instance Sized Bool where { smallest = False; scaled b n = if b then 2 * n else n }
instance Sized a => Sized [a] where { smallest = [smallest]; scaled xs n = foldr scaled n xs }

class Stack (f :: Type -> Type) where
  blank :: f a
  (+>) :: a -> f a -> f a
  infixr 5 +>

instance Stack [] where { blank = []; (+>) = (:) }
instance Stack Maybe where { blank = Nothing; x +> _ = Just x }

class Total r where total :: Int -> r
instance Total Int where total = id
instance (Integral a, Total r) => Total (a -> r) where total n x = total (n + fromIntegral x)

type Printable a = (Show a, Sized a)

summary :: Printable a => a -> String
summary x = show (min x smallest) ++ name x

newtype Mod7 = Mod7 Int deriving (Eq, Show)

instance Num Mod7 where
  Mod7 a + Mod7 b = Mod7 ((a + b) `mod` 7)
  Mod7 a * Mod7 b = Mod7 (a * b `mod` 7)
  negate (Mod7 a) = Mod7 (negate a `mod` 7)
  fromInteger n = Mod7 (fromInteger (n `mod` 7))
  abs = id
  signum = id

main :: IO ()
main = do
  print [name (), name [True, False], name ["ab", "c"], name (Just True, [()]), summary [[True]]]
  print (scaled [True, True] 1.5, scaled True (5 :: Mod7), 1 +> 2 +> blank :: [Int], 1 +> 2 +> blank :: Maybe Int)
  print (total 1 (2 :: Int) (3 :: Integer) :: Int, 3 ^ 5 - 6 :: Mod7, case Mod7 1 of { 8 -> "eight"; _ -> "other" })
