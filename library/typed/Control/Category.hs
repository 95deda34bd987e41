module Control.Category where

import Prelude hiding (id, (.))
import qualified Prelude

infixr 9 .
infixr 1 >>>, <<<

class Category cat where
  id :: cat a a
  (.) :: cat b c -> cat a b -> cat a c

instance Category (->) where
  id = Prelude.id
  (.) = (Prelude..)

(>>>) :: Category cat => cat a b -> cat b c -> cat a c
f >>> g = g . f

(<<<) :: Category cat => cat b c -> cat a b -> cat a c
g <<< f = g . f
