-- The ends of a sequence, and its patterns. Its tree has no use for keys.
module Lsm.Sequence (Seq (..), module Lsm.Sequence) where

import qualified Data.Map as Map
import Lsm.Base (Map (..), Seq (..))
import Lsm.Tree

infixr 5 <|, :<|
infixl 5 |>, :|>

pattern Empty of Seq = empty, asEmpty
pattern (:<|) of Seq = (<|), asFirst
pattern (:|>) of Seq = (|>), asLast

empty :: Seq a
empty = Seq'Of Map'Tip

(<|) :: a -> Seq a -> Seq a
x <| Seq'Of tree = Seq'Of (insertMin () x tree)

(|>) :: Seq a -> a -> Seq a
Seq'Of tree |> x = Seq'Of (insertMax () x tree)

asEmpty :: Seq a -> [()]
asEmpty (Seq'Of tree) = [() | size tree == 0]

asFirst :: Seq a -> [(a, Seq a)]
asFirst (Seq'Of tree) = case lookupMin tree of { Just (_, x) -> [(x, Seq'Of (deleteMin tree))]; Nothing -> [] }

asLast :: Seq a -> [(Seq a, a)]
asLast (Seq'Of tree) = case lookupMax tree of { Just (_, x) -> [(Seq'Of (deleteMax tree), x)]; Nothing -> [] }

alterAt :: (a -> Maybe a) -> Int -> Seq a -> Seq a
alterAt f position xs@(Seq'Of tree) =
  if position < 0 || position >= size tree then xs else Seq'Of (Map.updateAt (\_ -> f) position tree)
