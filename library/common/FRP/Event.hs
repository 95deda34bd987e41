-- Things that happen at moments. Import it qualified. See docs/frp.md.
module FRP.Event
  ( Event, never, fromSteps, every, edge, changes
  , map, filter, mapMaybe, merge, snapshot
  , hold, accumulate, switch, onward, collection
  , Key, Interactive (..)
  ) where

import Prelude hiding (filter, map)
import qualified Prelude as List
import Data.List (foldl')
import qualified Data.Maybe as Maybe
import FRP (Behavior, Time (..), constant, later, lift1, lift2, now, previous)
import qualified FRP

-- What occurred in the step that led to each moment, in order.
type Event a = Behavior [a]

-- Sources

never :: Event a
never = constant []

-- The occurrences now, then those of each step, whatever its length.
fromSteps :: [[a]] -> Event a
fromSteps steps t = case steps of
  [] -> []
  occurrences : more -> case t of
    Zero -> occurrences
    Next _ rest -> fromSteps more rest

-- Occurs at the end of each period, so several times in a step that is longer.
every :: HasCallStack => Double -> Event ()
every period
  | period > 0 = lift1 (\(count, _) -> replicate count ()) (FRP.evolve tick (0, 0.0))
  | otherwise = error "FRP.Event.every: the period must be positive"
  where
    -- The tolerance keeps rounding from costing a frame.
    tick dt (_, waited) =
      let count = floor ((waited + dt) / period + 1.0e-9)
      in (count, waited + dt - realToFrac count * period)

-- Occurs when a condition that was false a step ago is true.
edge :: Behavior Bool -> Event ()
edge condition = lift2 (\was is -> [() | is && not was]) (previous True condition) condition

-- Occurs with each value that differs from the one a step ago.
changes :: Eq a => Behavior a -> Event a
changes b = lift2 (\before x -> [x | any (/= x) before]) (previous [] (lift1 (\x -> [x]) b)) b

-- Events from events

map :: (a -> b) -> Event a -> Event b
map f e = lift1 (List.map f) e

filter :: (a -> Bool) -> Event a -> Event a
filter test e = lift1 (List.filter test) e

mapMaybe :: (a -> Maybe b) -> Event a -> Event b
mapMaybe f e = lift1 (Maybe.mapMaybe f) e

-- Within a step, the occurrences of the left one come first.
merge :: Event a -> Event a -> Event a
merge a b = lift2 (++) a b

-- Combines each occurrence with the value of a behavior at that moment.
snapshot :: (a -> b -> c) -> Event a -> Behavior b -> Event c
snapshot f e b = lift2 (\occurrences y -> [f x y | x <- occurrences]) e b

-- Behaviors from events. An occurrence shows in them from the next step on, so the event may depend on the result.

-- The last occurrence, and `start` until there is one.
hold :: a -> Event a -> Behavior a
hold start e = accumulate const start e

-- A state that each occurrence changes.
accumulate :: (a -> s -> s) -> s -> Event a -> Behavior s
accumulate change start e = FRP.accumulate (\_ occurrences state -> foldl' (flip change) state occurrences) start e

-- Acts as `b`, and then as each behavior that occurs, which starts at the moment when it does.
switch :: Behavior a -> Event (Behavior a) -> Behavior a
switch b e t = case t of
  Zero -> b Zero
  Next dt rest -> let current = last (b : e Zero) in current Zero `seq` switch (later dt current) (later dt e) rest

-- At each moment, the behavior from that moment on. With `snapshot`, it hands a running input to a behavior that
-- starts late, which would otherwise see that input from its start.
onward :: Behavior a -> Behavior (Behavior a)
onward b t = b Zero `seq` case t of
  Zero -> b
  Next dt rest -> onward (later dt b) rest

-- The values of the members, oldest first. A member starts when it occurs, and leaves at its first `Nothing`.
collection :: [Behavior (Maybe a)] -> Event (Behavior (Maybe a)) -> Behavior [a]
collection members arrivals t = case t of
  Zero -> Maybe.mapMaybe now members
  Next dt rest ->
    let staying = [later dt member | member <- members ++ arrivals Zero, Maybe.isJust (now member)]
    in length staying `seq` collection staying (later dt arrivals) rest

-- The keyboard

-- A character, or one of "space", "enter", "tab", "backspace", "escape", "up", "down", "left" and "right".
type Key = String

-- A behavior that `lsm sample` gives the keys to.
data Interactive a = Interactive (Event Key -> Behavior a)
