-- Data.Typeable, Data.Dynamic and Data.Type.Equality.
{-# LANGUAGE GADTs, ScopedTypeVariables, TypeOperators #-}
import Data.Dynamic
import qualified Data.Map as Map
import Data.Maybe (mapMaybe)
import Data.Type.Equality
import Data.Typeable

newtype Box a = Box a deriving Show

describe :: forall a. Typeable a => a -> String
describe x = case eqT :: Maybe (a :~: Int) of
  Just Refl -> "the Int before " ++ show (x + 1)
  Nothing -> "some " ++ show (typeOf x)

things :: [Dynamic]
things = [toDyn 'a', toDyn not, toDyn "b", toDyn (Box True), toDyn 'c']

main :: IO ()
main = do
  print [typeOf (), typeOf "a", typeOf (Just [1 :: Int]), typeOf ('a', True), typeOf (Box (Just 'a'))]
  print [typeOf (map :: (Int -> Bool) -> [Int] -> [Bool]), typeOf (Map.singleton 'a' ()), typeOf main]
  print (typeOf (Just not), typeOf (1.5 :: Double))
  print (typeRep (Proxy :: Proxy Maybe), typeRep (Proxy :: Proxy (Either Int)), typeOf 'a' == typeOf "a")
  print (cast 'a' :: Maybe Char, cast 'a' :: Maybe Int, gcast (Box 'a') :: Maybe (Box Char))
  print (cast (1 :: Int) :: Maybe Integer, cast ([] :: [Int]) :: Maybe String)
  print (describe (1 :: Int), describe (1 :: Word))
  print (things, mapMaybe fromDynamic things :: String, map (`fromDyn` "?") things, map dynTypeRep things)
  print (castWith (trans Refl (sym Refl)) 'a', gcastWith (Refl :: Int :~: Int) 'b', Refl :: Int :~: Int)
