-- Functional reactive programming in which each type is its meaning. See docs/frp.md.
module FRP
  ( Time (..), Behavior, Future, Linear, seconds, duration
  , now, later, samples
  , constant, time, lift1, lift2, lift3, pair
  , evolve, accumulate, integral, integralAhead, derivative, previous, delay
  , after, never, firstTime, mapFuture, earlier, switch, switchWhen
  ) where

import Lsm.Linear

-- A moment is the list of the steps that lead to it from now.
data Time = Zero | Next Double Time deriving (Eq, Show)

type Behavior a = Time -> a
type Future a = (Time, a)

seconds :: Double -> Time
seconds d = if d <= 0 then Zero else Next d Zero

duration :: Time -> Double
duration t = go 0.0 t
  where
    go !total Zero = total
    go !total (Next dt rest) = go (total + dt) rest

-- Sampling

now :: Behavior a -> a
now b = b Zero

-- The behavior as it is dt seconds from now.
later :: Double -> Behavior a -> Behavior a
later dt b = \t -> b (Next dt t)

-- The values at 0, dt, 2 dt and so on. Each is evaluated, so that no frame waits on an earlier one.
samples :: Double -> Behavior a -> [a]
samples dt b = let !x = b Zero in x : samples dt (later dt b)

-- Behaviors without state. A lift samples all its inputs: one left unsampled would keep its past.

constant :: a -> Behavior a
constant x = \_ -> x

lift1 :: (a -> b) -> Behavior a -> Behavior b
lift1 f a = \t -> let !x = a t in f x

lift2 :: (a -> b -> c) -> Behavior a -> Behavior b -> Behavior c
lift2 f a b = \t -> let { !x = a t; !y = b t } in f x y

lift3 :: (a -> b -> c -> d) -> Behavior a -> Behavior b -> Behavior c -> Behavior d
lift3 f a b c = \t -> let { !x = a t; !y = b t; !z = c t } in f x y z

pair :: Behavior a -> Behavior b -> Behavior (a, b)
pair a b = lift2 (\x y -> (x, y)) a b

-- Behaviors with state

time :: Behavior Double
time = clock 0.0

clock :: Double -> Behavior Double
clock start t = case t of
  Zero -> start
  Next dt rest -> let !next = start + dt in clock next rest

-- A state that `step dt` advances.
evolve :: (Double -> s -> s) -> s -> Behavior s
evolve step state t = case t of
  Zero -> state
  Next dt rest -> let next = step dt state in settle next `seq` evolve step next rest

-- A state that `step dt x` advances, where x is the input at the start of the step.
accumulate :: (Double -> a -> s -> s) -> s -> Behavior a -> Behavior s
accumulate step state input = settle state `seq` \t -> case t of
  Zero -> state
  Next dt rest -> let !x = input Zero in accumulate step (step dt x state) (later dt input) rest

-- Euler's method on numbers, and on tuples or lists of them, with the rate at the start of each step.
integral :: Linear a => a -> Behavior a -> Behavior a
integral start rate = accumulate addScaled start rate

-- The same with the rate at the end of each step. A position integrated this way, from a velocity
-- that is an `integral`, does not gain energy.
integralAhead :: Linear a => a -> Behavior a -> Behavior a
integralAhead start rate = settle start `seq` \t -> case t of
  Zero -> start
  Next dt rest -> let ahead = later dt rate in integralAhead (addScaled dt (ahead Zero) start) ahead rest

addScaled :: Linear a => Double -> a -> a -> a
addScaled dt rate x = componentwise (\r c -> c + dt * r) rate x

-- The rate of change over the last step; zero at the start.
derivative :: Linear a => Behavior a -> Behavior a
derivative b = slope (componentwise (\_ _ -> 0.0) (b Zero) (b Zero)) b
  where
    slope rate input = settle rate `seq` \t -> case t of
      Zero -> rate
      Next dt rest ->
        let ahead = later dt input
        in slope (componentwise (\new old -> (new - old) / dt) (ahead Zero) (input Zero)) ahead rest

-- The input as it was one step ago.
previous :: a -> Behavior a -> Behavior a
previous start input = accumulate (\_ x _ -> x) start input

-- The input as it was `lag` seconds ago, and at least one step ago; `start` until then.
delay :: Double -> a -> Behavior a -> Behavior a
delay lag start input = holding 0.0 start [] [] input
  where
    -- The samples that wait, each with the time when it is due, are a queue: `front ++ reverse back`.
    holding !elapsed value front back b = \t -> case t of
      Zero -> value
      Next dt rest ->
        let { x = b Zero; !due = elapsed + lag }
        in settle x `seq` release (elapsed + dt) value front ((due, x) : back) (later dt b) rest
    release elapsed value front back b = case (front, back) of
      ((due, x) : more, _) | due <= elapsed + tolerance -> release elapsed x more back b
      ([], _ : _) -> release elapsed value (reverse back) [] b
      _ -> holding elapsed value front back b

-- Moments closer than this are the same, so that rounding never costs a frame.
tolerance :: Double
tolerance = 1.0e-9

-- Futures

after :: Double -> a -> Future a
after d x = (seconds d, x)

never :: Future a
never = (let forever = Next 1.0 forever in forever, error "a future that never comes has no value")

-- The first moment at which a behavior passes a test, looking every dt seconds, and its value then.
firstTime :: Double -> (a -> Bool) -> Behavior a -> Future a
firstTime dt test b
  | test x = (Zero, x)
  | otherwise = let (rest, found) = firstTime dt test (later dt b) in (Next dt rest, found)
  where !x = b Zero

mapFuture :: (a -> b) -> Future a -> Future b
mapFuture f (at, x) = (at, f x)

-- Whichever comes first; the left one in a tie.
earlier :: Future a -> Future a -> Future a
earlier (Zero, x) _ = (Zero, x)
earlier _ (Zero, y) = (Zero, y)
earlier (Next d s, x) (Next e t, y) = (Next step at, winner)
  where
    step = min d e
    (at, winner) = earlier (remaining d s, x) (remaining e t, y)
    remaining whole rest = if whole - step <= tolerance then rest else Next (whole - step) rest

-- Acts as `b` until the future comes, and then as the behavior that it brings, which starts at that moment.
switch :: Behavior a -> Future (Behavior a) -> Behavior a
switch b (at, next) = waiting 0.0 b at next

-- `ahead` is the time that has passed and has not yet been taken off `at`.
waiting :: Double -> Behavior a -> Time -> Behavior a -> Behavior a
waiting !ahead b at next = case at of
  Zero -> if ahead > tolerance then later ahead next else next
  Next d rest
    | d <= ahead + tolerance -> waiting (ahead - d) b rest next
    | otherwise -> let !x = b Zero in \t -> case t of
        Zero -> x
        Next dt rest -> waiting (ahead + dt) (later dt b) at next rest

-- Acts as `b` until the first frame whose value x passes the test, and from that frame as `next x`.
switchWhen :: (a -> Bool) -> Behavior a -> (a -> Behavior a) -> Behavior a
switchWhen test b next
  | test x = next x
  | otherwise = \t -> case t of
      Zero -> x
      Next dt rest -> switchWhen test (later dt b) next rest
  where !x = b Zero
