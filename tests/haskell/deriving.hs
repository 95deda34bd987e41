-- Derived instances: stock, standalone, newtype and anyclass.
{-# LANGUAGE DeriveAnyClass, DeriveTraversable, DerivingStrategies, GeneralizedNewtypeDeriving #-}
{-# LANGUAGE FlexibleContexts, StandaloneDeriving, UndecidableInstances #-}
import Control.Monad.State
import Data.Ix
import Text.Read (readMaybe)

data Colour = Red | Green | Blue deriving (Eq, Ord, Enum, Bounded, Ix, Show, Read)
data Cell = Cell Colour Bool deriving (Eq, Ord, Bounded, Ix, Show)

infixl 6 :+:
infixr 7 `Times`
data Term = Lit Int | Term :+: Term | Term `Times` Term | (:-) Int Int | Let { var :: String, (%%) :: Maybe Int }
  deriving (Eq, Ord, Show, Read)

data Rose f a = Rose a Int (f (Rose f a)) [(Bool, a)] deriving (Functor, Foldable, Traversable)
deriving instance (Show a, Show (f (Rose f a))) => Show (Rose f a)

newtype Later r a = Later ((a -> r) -> r) deriving stock Functor
data Phantom a = Phantom deriving (Eq, Show)

class Greet a where
  greet :: a -> String
  greet _ = "hello"

newtype Metres = Metres Int deriving stock Show deriving newtype (Eq, Ord, Num, Enum) deriving anyclass Greet
newtype Score = Score Int deriving newtype Show
newtype Counter a = Counter (State Int a) deriving newtype (Functor, Applicative, Monad, MonadState Int)

terms :: [Term]
terms = [Lit (-1) :+: Lit 2 :+: Lit 3 `Times` Lit 4, (:-) 1 (-2), Let "x" (Just (-1)) :+: Lit 0]

main :: IO ()
main = do
  print ([minBound ..] :: [Colour], [Blue, Green ..], succ Red, fromEnum Blue, index (Green, Blue) Blue, Red < Blue)
  print (range (Cell Green False, maxBound), inRange (minBound, Cell Blue False) (Cell Red True))
  print (terms, read (show terms) == terms, [compare a b | a <- terms, b <- terms])
  print (map readMaybe ["Let { var = \"y\", (%%) = Nothing }", "(Lit 1)", "Lit", "Let {}"] :: [Maybe Term])
  let rose = Rose 1 0 [Rose 2 0 [] []] [(True, 3)]
  print (fmap negate rose, foldr (:) [] rose, fst (traverse (\x -> (show x, x)) rose))
  print (case fmap succ (Later ($ 1)) of Later k -> k show, (Phantom :: Phantom (Int -> Int)) == Phantom)
  print (sum [1 .. 3] :: Metres, greet (Metres 1), Score 1)
  print (case modify succ >> gets show of Counter m -> runState m 1)
