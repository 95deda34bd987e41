-- Functional dependencies, overlapping instances and overloaded strings.
{-# LANGUAGE FlexibleContexts, FlexibleInstances, FunctionalDependencies, OverloadedStrings, UndecidableInstances #-}
import qualified Data.IntSet as IntSet
import Data.String

class Collection c e | c -> e where
  insert :: e -> c -> c
  members :: c -> [e]

instance Collection [a] a where { insert = (:); members = id }
instance Collection IntSet.IntSet Int where { insert = IntSet.insert; members = IntSet.toList }

data Z = Z deriving Show
newtype S n = S n deriving Show

class Plus a b c | a b -> c where plus :: a -> b -> c
instance Plus Z b b where plus _ b = b
instance Plus a b c => Plus (S a) b (S c) where plus (S a) b = S (plus a b)

class Pretty a where pretty :: a -> String
instance {-# OVERLAPPABLE #-} Show a => Pretty a where pretty = show
instance {-# OVERLAPPING #-} Pretty String where pretty = id
instance Pretty a => Pretty [a] where pretty = unwords . map pretty
instance Pretty Bool where pretty b = if b then "yes" else "no"

data Doc = Text String | Doc :| Doc deriving (Eq, Show)

instance IsString Doc where fromString = Text

isBlank :: Doc -> Bool
isBlank "" = True
isBlank _ = False

main :: IO ()
main = do
  print (members (insert (2 ^ 64) (insert 3 IntSet.empty)), members (insert 1 [0.5]), plus (S (S Z)) (S Z))
  mapM_ putStrLn [pretty 'a', pretty True, pretty [[True], [False]], pretty ["a", "b" :: String], pretty [Just True]]
  print ("a" :| "b", map isBlank ["", "x"], length ("abc" :: String), words "a b", "x" ++ "y")
