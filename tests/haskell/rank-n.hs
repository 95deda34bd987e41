-- Polymorphic arguments and fields, scoped type variables and type applications.
{-# LANGUAGE AllowAmbiguousTypes, RankNTypes, ScopedTypeVariables, TypeApplications, TypeOperators #-}
import Data.Functor.Const
import Data.Functor.Identity
import Data.Proxy

onBoth :: (forall a. Show a => a -> r) -> (Int, Bool) -> [r]
onBoth f (n, b) = [f n, f b]

rankThree :: ((forall a. a -> a) -> r) -> r
rankThree k = k id

newtype Church = Church { times :: forall a. (a -> a) -> a -> a }

power :: Church -> Church -> Church
power (Church m) (Church n) = Church (n m)

type f ~> g = forall a. f a -> g a

hoist :: (f ~> g) -> (f Int, f Char) -> (g Int, g Char)
hoist f (a, b) = (f a, f b)

type Lens s a = forall f. Functor f => (a -> f a) -> s -> f s

left :: Lens (a, b) a
left f (a, b) = fmap (\x -> (x, b)) (f a)

bump :: Lens s Int -> s -> (Int, s)
bump lens s = (getConst (lens Const s), runIdentity (lens (Identity . succ) s))

class Width a where width :: Int
instance Width Bool where width = 1
instance (Width a, Width b) => Width (a, b) where width = width @a + width @b

through :: forall b a. (Integral a, Num b, Show b) => a -> String
through n = show converted
  where
    converted :: b
    converted = fromIntegral n

main :: IO ()
main = do
  print (onBoth show (1, True), rankThree (\f -> (f 1, f 'a')))
  print (times (power (Church (\f -> f . f)) (Church (\f -> f . f . f))) succ 0)
  print (hoist (maybe [] pure) (Just 1, Nothing), bump (left . left) ((1, 'a'), ()))
  print (width @(Bool, (Bool, Bool)), through @Double 1, through @Word @Int (-1), Proxy @Int)
  print (read @Int "1", maxBound @Char, fromIntegral @_ @Float 2, pure @Maybe 1, Left @Int @Bool 1, show @[Char] [])
