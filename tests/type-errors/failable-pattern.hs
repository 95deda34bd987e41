-- error: there is no instance `MonadFail m` | :4:3
first :: Monad m => m [a] -> m a
first action = do
  x : _ <- action
  return x

main :: IO ()
main = first (return "a") >>= print
