-- Text.ParserCombinators.ReadP, with the order of its results.
import Data.Char
import Text.ParserCombinators.ReadP

number, expression :: ReadP Int
number = read <$> munch1 isDigit <* skipSpaces
expression = chainl1 (chainr1 atom ((^) <$ char '^')) (((+) <$ char '+') +++ ((-) <$ char '-'))
  where atom = number +++ between (char '(') (char ')') expression

try :: Show a => ReadP a -> String -> IO ()
try p text = print (readP_to_S p text)

main :: IO ()
main = do
  try expression "9-2 -(1+2^2^2)"
  try (many get) "abc"
  try (choice [string "abc", string "a", string "ab", string "x", munch isAlpha]) "abcd"
  try (sepBy number (char ',')) "1,2,3"
  try (endBy1 number (char ';') <* eof) "1;2;"
  try (gather (skipMany1 (satisfy isAlpha))) "ab1"
  try (manyTill get (string "--")) "a-b--c--"
  try ((many1 (char 'a') <++ string "aab") >>= \s -> (,) s <$> look) "aab"
  try (optional (char 'a') >> count 2 get) "abc"
  try (option 0 (readS_to_P reads) :: ReadP Int) "12 x"
  print [sum ns | (ns, "") <- readP_to_S (sepBy1 number (char ',') <* eof) (tail (concat (replicate 3000 ",1")))]
