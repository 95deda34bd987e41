-- The Data.Functor modules, Control.Category and Control.Arrow.
import Control.Applicative
import Control.Arrow
import qualified Control.Category as C
import Data.Functor.Compose
import Data.Functor.Contravariant
import Data.Functor.Identity
import Data.Functor.Product
import Data.Functor.Sum
import Data.List (sortBy)

both :: Kleisli [] Int Int
both = Kleisli (\x -> [x, -x])

main :: IO ()
main = do
  print (Identity 1 >>= pure . succ, Just (Identity (-1)), Identity 2 + 3, Identity "a" <> mempty, sum (Identity 1))
  print (getConst (traverse (Const . show) [1, 2]), Const 1 :: Const Int (), length (Const 1), Const 1 < Const 2)
  print (succ <$> Compose [Just 1, Nothing], sum (Compose [[1, 2], [3]]), Compose [Just 1] == pure 1)
  print (getCompose (Compose [Just succ] <*> Compose [Just 1, Nothing] <|> pure 0), traverse Just (Compose ["a"]))
  print (Pair [1, 2] (Just 3) >>= pure . succ, sum (Pair [1] (Just 2)), Pair [succ] Nothing <*> pure 1)
  print (map (fmap succ) [InL [1], InR (Just 2)], sum (InL [1, 2] :: Sum [] Maybe Int), InL [1] == InR (Just 1))
  print (filter (getPredicate (contramap length (Predicate even) <> Predicate (/= "") <> mempty)) ["", "a", "ab"])
  print (sortBy (getComparison ((length >$< Comparison compare) <> Comparison compare)) ["bb", "c", "ab"])
  print (getEquivalence (abs >$< Equivalence (==)) 1 (-1), getOp (contramap succ (Op show <> Op show)) 1)
  print (getPredicate (1 >$ Predicate odd) 'x')
  print ((succ >>> show) 1, (show <<< succ) 1, (C.id C.. succ) 1, first succ (1, 2), second succ (1, 2), returnA 1)
  print ((succ *** show) (1, 2), (succ &&& show) 1, app (succ, 1), loop (\(x, r) -> (take 3 r, x : r)) 1)
  print [(left succ e, right succ e, (succ +++ pred) e, (succ ||| pred) e) | e <- [Left 1, Right 1]]
  print [runKleisli k 1 | k <- [both >>> arr succ, both <+> C.id, zeroArrow, succ ^>> both, both >>^ succ]]
  print (runKleisli (both <<^ succ) 1, runKleisli (succ ^<< both) 1)
  print (runKleisli (both &&& both) 1, runKleisli app (both, 2))
  print (runKleisli (both *** both) (1, 2), runKleisli (both +++ both) (Right 1), runKleisli (both ||| both) (Left 1))
  print (runKleisli (loop (Kleisli (\ ~(x, r) -> Just (take 2 r, x : r)))) 1)
