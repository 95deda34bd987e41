-- A line-numbered BASIC parsed from a string, in StateT over IO with GOSUB and memory; the guest runs prime sieves.
-- expect 52: 815359
-- expect 104: 1807077
-- expect 5300: 92767278
import Control.Monad
import Control.Monad.State
import Data.Array.IO
import Data.Char
import qualified Data.IntMap as IM
import qualified Data.Map as M
import System.Environment

data E = Lit Int | Var String | Peek E | Bin String E E
data S = Let String E | Poke E E | If E Int | Goto Int | Gosub Int | Return | End
data Machine = Machine { vars :: !(M.Map String Int), returns :: [Int], memory :: IOUArray Int Int }

expr :: [String] -> E
expr ["PEEK", a] = Peek (expr [a])
expr [t] = if all isDigit t then Lit (read t) else Var t
expr ts = Bin (last (init ts)) (expr (init (init ts))) (expr [last ts])

stmt :: [String] -> S
stmt ("LET" : x : "=" : e) = Let x (expr e)
stmt ("POKE" : a : e) = Poke (expr [a]) (expr e)
stmt ("IF" : ts) = let (c, r) = break (== "THEN") ts in If (expr c) (read (last r))
stmt ["GOTO", l] = Goto (read l)
stmt ["GOSUB", l] = Gosub (read l)
stmt ["RETURN"] = Return
stmt ["END"] = End
stmt ts = error ("syntax error: " ++ unwords ts)

eval :: E -> StateT Machine IO Int
eval (Lit n) = pure n
eval (Var x) = gets (M.findWithDefault 0 x . vars)
eval (Peek a) = do { i <- eval a; m <- gets memory; lift (readArray m i) }
eval (Bin o a b) = op <$> eval a <*> eval b
  where op = case o of { "+" -> (+); "-" -> (-); "*" -> (*); "MOD" -> mod; ">" -> \x y -> fromEnum (x > y); _ -> error o }

runFrom :: IM.IntMap S -> Int -> StateT Machine IO ()
runFrom prog l = case IM.lookupGE l prog of
  Nothing -> pure ()
  Just (here, s) -> let next = runFrom prog (here + 1) in case s of
    Let x e -> do { v <- eval e; modify' (\m -> m { vars = M.insert x v (vars m) }); next }
    Poke a e -> do { i <- eval a; v <- eval e; m <- gets memory; lift (writeArray m i v); next }
    If c t -> eval c >>= \v -> if v /= 0 then runFrom prog t else next
    Goto t -> runFrom prog t
    Gosub t -> modify' (\m -> m { returns = here + 1 : returns m }) >> runFrom prog t
    Return -> do { r : rs <- gets returns; modify' (\m -> m { returns = rs }); runFrom prog r }
    End -> pure ()

source :: String
source = unlines
  [ "10 LET L = N MOD 100 + 400", "20 GOSUB 100", "30 LET N = N - 1", "40 IF N > 0 THEN 10", "50 END"
  , "100 LET I = 2", "110 POKE I 0", "120 LET I = I + 1", "130 IF L > I THEN 110", "140 LET I = 2"
  , "150 IF PEEK I THEN 220", "160 LET S = S + I", "170 LET J = I * I", "180 IF J + 1 > L THEN 220"
  , "190 POKE J 1", "200 LET J = J + I", "210 GOTO 180", "220 LET I = I + 1", "230 IF L > I THEN 150", "240 RETURN" ]

general, hand :: Int -> IO Int
general n = do
  mem <- newArray (0, 999) 0
  let prog = IM.fromList [(read l, stmt ts) | l : ts <- map words (lines source)]
  evalStateT (runFrom prog 0 >> eval (Var "S")) (Machine (M.singleton "N" n) [] mem)

hand n = do
  mem <- newArray (0, 999) 0 :: IO (IOUArray Int Int)
  let sieve s l = do
        forM_ [2 .. l - 1] $ \i -> writeArray mem i 0
        foldM (visit l) s [2 .. l - 1]
      visit l s i = do
        c <- readArray mem i
        if c /= 0 then pure s else forM_ [i * i, i * i + i .. l - 1] (\j -> writeArray mem j 1) >> (pure $! s + i)
  foldM (\s k -> sieve s (k `mod` 100 + 400)) 0 [n, n - 1 .. 1]

main :: IO ()
main = do
  [which, n] <- getArgs
  (if which == "hand" then hand else general) (read n) >>= print
