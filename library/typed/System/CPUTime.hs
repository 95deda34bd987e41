module System.CPUTime where

import qualified Untyped.System.CPUTime as Untyped

getCPUTime :: IO Integer
cpuTimePrecision :: Integer
