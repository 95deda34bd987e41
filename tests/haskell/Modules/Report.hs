-- Re-exports a name, and gives an instance for another module's type.
module Modules.Report (module Modules.Report, pop) where

import Modules.Queue

instance Show a => Show (Queue a) where show = report

title :: String
title = "report"

report :: (Container f, Show a) => f a -> String
report c = "<" ++ show (count (size c)) ++ ": " ++ unwords (map show (contents c)) ++ ">"
