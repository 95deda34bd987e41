{-# LANGUAGE BangPatterns #-}

-- | Signal functions as continuations, the representation of arrowized FRP.
module SignalFunction (SF (..), constant, integral, switchWhen) where

import Control.Arrow
import Control.Category
import Prelude hiding (id, (.))

-- | From the length of the next step and the input now, the output now and what is left after that step.
newtype SF a b = SF {step :: Double -> a -> (b, SF a b)}

instance Category SF where
  id = arr (\x -> x)
  SF g . SF f = SF (\dt a -> case f dt a of (b, f') -> case g dt b of (c, g') -> (c, g' . f'))

instance Arrow SF where
  arr f = let same = SF (\_ a -> (f a, same)) in same
  first (SF f) = SF (\dt ~(a, c) -> case f dt a of (b, f') -> ((b, c), first f'))
  SF f &&& SF g = SF (\dt a -> case f dt a of (b, f') -> case g dt a of (c, g') -> ((b, c), f' &&& g'))

instance ArrowLoop SF where
  loop (SF f) = SF (\dt a -> let ((b, fed), f') = f dt (a, fed) in (b, loop f'))

constant :: b -> SF a b
constant x = arr (const x)

-- | The output does not wait for the input, so it may close a loop.
integral :: Double -> SF Double Double
integral !x = SF (\dt rate -> (x, integral (x + dt * rate)))

switchWhen :: (b -> Bool) -> SF a b -> (b -> SF a b) -> SF a b
switchWhen test (SF f) next = SF $ \dt a -> case f dt a of
  (b, f')
    | test b -> step (next b) dt a
    | otherwise -> (b, switchWhen test f' next)
