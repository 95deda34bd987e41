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

showsTypeRep :: TypeRep -> ShowS
showsTypeRep = shows

newtype TyCon = TyCon'Of TypeRep deriving newtype (Eq, Ord, Show)

splitTyConApp :: TypeRep -> (TyCon, [TypeRep])
splitTyConApp (Type'Applied f a) = fmap (++ [a]) (splitTyConApp f)
splitTyConApp named = (TyCon'Of named, [])

typeRepTyCon :: TypeRep -> TyCon
typeRepTyCon = fst . splitTyConApp

typeRepArgs :: TypeRep -> [TypeRep]
typeRepArgs = snd . splitTyConApp

tyConName :: TyCon -> String
tyConName = show

funResultTy :: TypeRep -> TypeRep -> Maybe TypeRep
funResultTy function argument = case splitTyConApp function of
  (TyCon'Of (Type'Named _ "->"), [from, to]) | from == argument -> Just to
  _ -> Nothing
