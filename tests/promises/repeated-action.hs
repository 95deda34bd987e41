-- An action of a hundred laps is built once, and run many times. Each lap leaves a frame that waits to add to the log.
-- expect 1000: 349857
-- expect 20000: 6976099
import Control.Monad.State.Strict
import Control.Monad.Writer
import System.Environment (getArgs)

data Event = Up Int | Down Int Int | Idle

type Walk = StateT Int (Writer [Event])

lap :: Walk ()
lap = do
  modify (\s -> s * 48271 `mod` 2147483647)
  s <- get
  if s `mod` 3 == 0 then tell [Up s] else if s `mod` 5 == 0 then tell [Idle] else tell [Down s 2]
  when (s `mod` 7 == 0) (modify (+ 1))

walk :: Walk ()
walk = replicateM_ 100 lap

score :: Event -> Int
score (Up a) = a `mod` 10
score (Down a b) = a `mod` 4 + b
score Idle = 1

go :: Int -> Int -> Int -> Int
go 0 _ total = total
go n s total = let (next, events) = runWriter (execStateT walk s) in go (n - 1) next $! total + sum (map score events)

main :: IO ()
main = getArgs >>= \[n] -> print (go (read n) 1 0)
