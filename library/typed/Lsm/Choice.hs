{-# LANGUAGE NoImplicitPrelude #-}
module Lsm.Choice where

import Lsm.Base
import Lsm.Functor
import Lsm.IO (catchIOError)

infixl 3 <|>

class Applicative f => Alternative f where
  empty :: f a
  (<|>) :: f a -> f a -> f a
  some, many :: f a -> f [a]
  some one = let { more = least <|> pure []; least = liftA2 (:) one more } in least
  many one = let more = liftA2 (:) one more <|> pure [] in more

class (Alternative m, Monad m) => MonadPlus m where
  mzero :: m a
  mplus :: m a -> m a -> m a
  mzero = empty
  mplus a b = a <|> b

instance Alternative [] where
  empty = []
  (<|>) = (++)

instance MonadPlus []

instance Alternative Maybe where
  empty = Nothing
  a <|> b = case a of { Nothing -> b; _ -> a }

instance MonadPlus Maybe

instance Alternative IO where
  empty = fail "mzero"
  a <|> b = catchIOError a (\_ -> b)

instance MonadPlus IO
