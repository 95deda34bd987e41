-- The classes beyond the Prelude's, and the instances of the wrappers.
import Control.Applicative
import Control.Arrow (Kleisli (..))
import Control.DeepSeq
import Control.Monad.Zip
import Data.Bifoldable
import Data.Bitraversable
import Data.Complex
import Data.Functor.Classes
import qualified Data.Map as M
import Data.Monoid (First (..))
import Data.Ord
import Data.Semigroup hiding (First (..))
import Data.Typeable
import Text.Show.Functions ()

newtype Fix f = Fix (f (Fix f))

instance Eq1 f => Eq (Fix f) where Fix a == Fix b = eq1 a b
instance Ord1 f => Ord (Fix f) where compare (Fix a) (Fix b) = compare1 a b
instance Show1 f => Show (Fix f) where showsPrec d (Fix a) = showsUnaryWith showsPrec1 "Fix" d a

main :: IO ()
main = do
  print (Fix (Just (Fix Nothing)), Fix [Fix []] > Fix [], Fix (M.singleton "k" (Fix M.empty)))
  print (Fix (Left 1) == Fix (Left 1))
  print (bifoldMap show id (1, "a"), bilength (Left 1), bisum (1, 2), bitraverse Just (Just . not) (1, True))
  print (mzip [1, 2] "abc", munzip (Just (1, 2)), Just not)
  print (force (Min 'a' >>= pure . succ), sum (Max 2), traverse Just (First (Just 1)), Sum 1 >>= Sum, length (Dual 1))
  print (minBound :: Down Bool, mempty :: Down String, (+) <$> Down 1 <*> Down 2)
  print (mempty :: Proxy Int, (1 :+ 2) >>= pure)
  print (unwrapMonad (succ <$> WrapMonad [1]), runKleisli (liftA2 (+) (Kleisli Just) (Kleisli Just)) 2)
  print (succ <$!!> Just 'a')
  print (typeRepArgs (typeOf (Left 'a' :: Either Char [Bool])), tyConName (typeRepTyCon (typeOf (Just ()))))
