{-# LANGUAGE BangPatterns #-}

-- | The programs of benchmarks/programs/frames as signal functions. It takes a name and a size.
module Main (main) where

import Control.Arrow
import SignalFunction
import System.Environment (getArgs)

-- | The sum of some frames, given the step that follows each.
total :: Num b => (Int -> Double) -> Int -> SF () b -> b
total stepAt frames = go 0 0
  where
    go !k !sofar sf
      | k == frames = sofar
      | otherwise = case step sf (stepAt k) () of (x, rest) -> go (k + 1) (sofar + x) rest

spring :: Double -> SF () Double
spring k = loop (arr (\(_, x) -> negate (k * x)) >>> integral 0 >>> integral 1 >>> arr (\x -> (x, x)))

swarm :: SF () Double
swarm = foldr add (constant 0) [spring (1 + 0.5 * k) | k <- [1 .. 50]]
  where add a b = (a &&& b) >>> arr (uncurry (+))

integrals :: SF () Double
integrals = (clock 0 &&& (clock 1 >>> arr recip >>> integral 0 >>> integral 0 >>> arr sqrt)) >>> arr (uncurry (-))
  where clock !t = SF (\dt _ -> (t, clock (t + dt)))

stream :: SF () Int
stream = (from 0 &&& (from 5 >>> arr (\x -> x * x `mod` 7))) >>> arr (uncurry (+))
  where from !n = SF (\_ _ -> (n, from (n + 1)))

bouncing :: Double -> Double -> SF () (Double, Double)
bouncing height speed = switchWhen landed flight (\(_, v) -> bouncing 0 (1 - 0.8 * v))
  where
    flight = constant (-1) >>> integral speed >>> (integral height &&& returnA)
    landed (y, v) = y <= 0 && v < 0

run :: String -> Int -> String
run "feedback" n = show (total (const 0.0001) n (spring 1 >>> arr abs))
run "integrals" n = show (total (\k -> if k `mod` 3 == 0 then 0.5 else 0.25) n integrals)
run "stream" n = show (total (const 1) n stream)
run "swarm" n = show (total (const 0.001) (n `div` 50) (swarm >>> arr abs))
run "switching" n = show (total (const 0.125) n (bouncing 10 0 >>> arr fst))
run name _ = error ("no signal function for " ++ name)

main :: IO ()
main = do
  [name, size] <- getArgs
  putStrLn (run name (read size))
