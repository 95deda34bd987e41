-- A register machine with an assembler for labels, code in an Array and registers in an IntMap, doing modular powers.
-- expect 3100: 1525194396
-- expect 6200: 3069997332
-- expect 1800000: 899972805946
import Control.Monad.State
import Data.Array
import qualified Data.IntMap.Strict as IntMap
import Data.Maybe (fromJust)
import System.Environment (getArgs)

data Operand = R Int | Imm Int
data Alu = Add | Sub | Mul | Div | Mod
data Instr l = Mov Int Operand | Op Alu Int Operand Operand | Jz Int l | Jmp l | Halt Int
data Line = Label String | I (Instr String)
data Cpu = Cpu { pc :: !Int, regs :: !(IntMap.IntMap Int) }

assemble :: [Line] -> Array Int (Instr Int)
assemble ls = listArray (0, length code - 1) code
  where
    code = [resolve i | I i <- ls]
    labels = [(l, a) | (Label l, a) <- zip ls (scanl (\a l -> case l of { I _ -> a + 1; _ -> a }) 0 ls)]
    resolve (Mov d o) = Mov d o
    resolve (Op f d a b) = Op f d a b
    resolve (Jz r l) = Jz r (fromJust (lookup l labels))
    resolve (Jmp l) = Jmp (fromJust (lookup l labels))
    resolve (Halt r) = Halt r

operand :: Operand -> State Cpu Int
operand (R r) = gets (IntMap.findWithDefault 0 r . regs)
operand (Imm k) = pure k

alu :: Alu -> Int -> Int -> Int
alu f = case f of { Add -> (+); Sub -> (-); Mul -> (*); Div -> div; Mod -> mod }

run :: Array Int (Instr Int) -> State Cpu Int
run code = do
  here <- gets pc
  jump (here + 1)
  case code ! here of
    Mov d o -> operand o >>= write d >> run code
    Op f d a b -> (alu f <$> operand a <*> operand b) >>= write d >> run code
    Jz r l -> operand (R r) >>= \v -> (if v == 0 then jump l else pure ()) >> run code
    Jmp l -> jump l >> run code
    Halt r -> operand (R r)
  where
    jump l = modify' (\c -> c { pc = l })
    write d v = modify' (\c -> c { regs = IntMap.insert d v (regs c) })

powers :: [Line]
powers =
  [ Label "next", I (Jz 0 "end"), I (Mov 2 (R 0)), I (Mov 3 (R 0)), I (Mov 4 (Imm 1))
  , Label "bit", I (Jz 3 "add"), I (Op Mod 5 (R 3) (Imm 2)), I (Jz 5 "square")
  , I (Op Mul 4 (R 4) (R 2)), I (Op Mod 4 (R 4) (Imm 1000003))
  , Label "square", I (Op Mul 2 (R 2) (R 2)), I (Op Mod 2 (R 2) (Imm 1000003))
  , I (Op Div 3 (R 3) (Imm 2)), I (Jmp "bit")
  , Label "add", I (Op Add 1 (R 1) (R 4)), I (Op Sub 0 (R 0) (Imm 1)), I (Jmp "next")
  , Label "end", I (Halt 1) ]

general, hand :: Int -> Int
general n = evalState (run (assemble powers)) (Cpu 0 (IntMap.singleton 0 n))

hand n = next n 0
  where
    next 0 !total = total
    next i !total = next (i - 1) (total + power i i 1)
    power :: Int -> Int -> Int -> Int
    power _ 0 !r = r
    power !b e !r = power (b * b `mod` 1000003) (e `div` 2) (if e `mod` 2 == 0 then r else r * b `mod` 1000003)

main :: IO ()
main = do
  [which, n] <- getArgs
  print ((if which == "hand" then hand else general) (read n))
