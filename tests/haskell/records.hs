-- Records: construction, update, patterns, wildcards, puns and strict fields.
{-# LANGUAGE NamedFieldPuns, RecordWildCards #-}
import Control.Exception

data Shape = Circle { label :: String, radius :: Double } | Box { label :: String, width, height :: !Int }
  deriving (Eq, Show)

data Tagged a = Tagged { tag :: Int, value :: a } deriving Show

newtype Parser a = Parser { parse :: String -> [(a, String)] }

area :: Shape -> Double
area Circle { radius } = 3 * radius * radius
area Box {..} = fromIntegral (width * height)

square :: Int -> Shape
square width = let { height = width; label = "square" } in Box {..}

isBox :: Shape -> Bool
isBox Box {} = True
isBox _ = False

attempt :: Show a => a -> IO ()
attempt x = try (evaluate x) >>= putStrLn . either (\(SomeException _) -> "error") show

main :: IO ()
main = do
  let circle = Circle { radius = -2, label = "c" }
  print (circle, map area [circle, square 3], map isBox [circle, square 1], Just (square 1) { height = 2 })
  print [label shape { label = label shape ++ "!" } | shape <- [circle, square 1]]
  print ((Tagged 1 'a') { value = "another type" }, tag Tagged { tag = 2 })
  print (parse (Parser reads) "1 x" :: [(Int, String)], let Box { width = w } = square 4 in w)
  attempt (radius (square 1)) >> attempt circle { width = 1 } >> attempt (value Tagged { tag = 1 } :: Int)
  attempt (isBox (Box "b" undefined 1)) >> attempt (isBox (Box undefined 1 1))
  attempt (isBox (square 1) { width = undefined }) >> attempt (case undefined of Parser _ -> "newtype")
