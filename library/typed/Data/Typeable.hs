module Data.Typeable (module Data.Typeable, Typeable, TypeRep, cast, Proxy (..), (:~:) (..)) where

import Data.Proxy
import Data.Type.Equality
import Lsm.Base (retype)
import Lsm.Typeable

typeOf :: forall a. Typeable a => a -> TypeRep
typeOf _ = type'Rep @a

typeRep :: forall proxy a. Typeable a => proxy a -> TypeRep
typeRep _ = type'Rep @a

eqT :: forall a b. (Typeable a, Typeable b) => Maybe (a :~: b)
eqT = if type'Rep @a == type'Rep @b then Just (retype (Refl :: a :~: a)) else Nothing

gcast :: forall a b c. (Typeable a, Typeable b) => c a -> Maybe (c b)
gcast x = fmap (\Refl -> x) (eqT :: Maybe (a :~: b))
