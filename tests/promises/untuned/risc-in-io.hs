-- A register machine assembled from text, in ReaderT over IO with a halt exception; the guest fills a coin-change table.
-- expect 390: 876475
-- expect 780: 528108
-- expect 12000: 392017
import Control.Exception
import Control.Monad
import Control.Monad.Reader
import Data.Array
import Data.Array.IO
import Data.IORef
import System.Environment

data Arg = Reg Int | Imm Int
data Ins = Alu (Int -> Int -> Int) Int Arg Arg | Lw Int Arg | Sw Arg Arg | Blt Arg Arg Int | Halt Arg
data Cpu = Cpu { regs, mem :: IOUArray Int Int, pc :: IORef Int, rom :: Array Int Ins }
newtype Halted = Halted Int deriving Show
instance Exception Halted

assemble :: [String] -> Array Int Ins
assemble src = listArray (0, length src - 1) (map (ins . dropLabel . words) src)
  where
    labels = [(init l, i) | (i, l : _) <- zip [0 ..] (map words src), last l == ':']
    dropLabel ws = if last (head ws) == ':' then tail ws else ws
    arg ('r' : k) = Reg (read k)
    arg k = Imm (read k)
    ins ["lw", d, a] = Lw (read (tail d)) (arg a)
    ins ["sw", v, a] = Sw (arg v) (arg a)
    ins ["blt", a, b, l] | Just t <- lookup l labels = Blt (arg a) (arg b) t
    ins ["halt", a] = Halt (arg a)
    ins [o, d, a, b] | Just f <- lookup o [("add", (+)), ("sub", (-)), ("rem", rem)] = Alu f (read (tail d)) (arg a) (arg b)
    ins ws = error ("bad instruction " ++ unwords ws)

value :: Arg -> ReaderT Cpu IO Int
value (Imm n) = pure n
value (Reg r) = asks regs >>= \rs -> liftIO (readArray rs r)

setReg :: Int -> Int -> ReaderT Cpu IO ()
setReg r v = asks regs >>= \rs -> liftIO (writeArray rs r v)

step :: ReaderT Cpu IO ()
step = do
  cpu <- ask
  p <- liftIO (readIORef (pc cpu))
  liftIO (writeIORef (pc cpu) $! p + 1)
  case rom cpu ! p of
    Alu f d a b -> (f <$> value a <*> value b) >>= setReg d
    Lw d a -> value a >>= liftIO . readArray (mem cpu) >>= setReg d
    Sw v a -> do { x <- value v; i <- value a; liftIO (writeArray (mem cpu) i x) }
    Blt a b t -> do { x <- value a; y <- value b; when (x < y) (liftIO (writeIORef (pc cpu) t)) }
    Halt a -> value a >>= liftIO . throwIO . Halted

guest :: [String]
guest =
  [ "sw 1 0", "coin: rem r2 r1 17", "add r2 r2 1", "add r3 r2 0"
  , "cell: sub r4 r3 r2", "lw r4 r4", "lw r5 r3", "add r5 r5 r4", "rem r5 r5 1000003", "sw r5 r3"
  , "add r3 r3 1", "blt r3 200 cell", "add r1 r1 1", "blt r1 r0 coin", "lw r6 199", "halt r6" ]

general, hand :: Int -> IO Int
general n = do
  cpu <- Cpu <$> newArray (0, 7) 0 <*> newArray (0, 255) 0 <*> newIORef 0 <*> pure (assemble guest)
  runReaderT (setReg 0 n >> forever step) cpu `catch` \(Halted r) -> pure r

hand n = do
  t <- newArray (0, 255) 0 :: IO (IOUArray Int Int)
  writeArray t 0 1
  forM_ [0 .. n - 1] $ \k -> do
    let c = k `rem` 17 + 1
    forM_ [c .. 199] $ \i -> do { a <- readArray t (i - c); b <- readArray t i; writeArray t i ((a + b) `rem` 1000003) }
  readArray t 199

main :: IO ()
main = do
  [which, n] <- getArgs
  (if which == "hand" then hand else general) (read n) >>= print
