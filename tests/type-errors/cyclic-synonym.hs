-- error: `Stream` is defined in terms of itself | :2:6
type Stream = (Int, Stream)

main :: IO ()
main = return ()
