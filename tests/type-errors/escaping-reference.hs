-- error: expected `ST | may be any type at all | :6:40
import Control.Monad.ST
import Data.STRef

main :: IO ()
main = print (runST (readSTRef (runST (newSTRef 'a'))))
