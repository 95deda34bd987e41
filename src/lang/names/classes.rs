//! Haskell's standard classes. There are no classes, but `Bits(..)` in an import or export list names their methods.

const CLASSES: [(&str, &str); 30] = [
    ("Alternative", "empty <|>"),
    ("Applicative", "pure <*> liftA2 *> <*"),
    ("Bifunctor", "bimap first second"),
    (
        "Bits",
        ".&. .|. xor complement shift rotate zeroBits bit setBit clearBit complementBit testBit isSigned shiftL \
         unsafeShiftL shiftR unsafeShiftR rotateL rotateR popCount",
    ),
    ("Bounded", "minBound maxBound"),
    ("Enum", "succ pred toEnum fromEnum enumFrom enumFromThen enumFromTo enumFromThenTo"),
    ("Eq", "== /="),
    ("Exception", "toException fromException displayException"),
    ("FiniteBits", "finiteBitSize countLeadingZeros countTrailingZeros"),
    (
        "Floating",
        "pi exp log sqrt ** logBase sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh log1p expm1 log1pexp \
         log1mexp",
    ),
    (
        "Foldable",
        "fold foldMap foldMap' foldr foldr' foldl foldl' foldr1 foldl1 toList null length elem maximum minimum sum \
         product",
    ),
    ("Fractional", "/ recip fromRational"),
    ("Functor", "fmap <$"),
    ("IArray", "bounds"),
    ("Integral", "quot rem div mod quotRem divMod toInteger"),
    ("Ix", "range index inRange rangeSize"),
    ("MArray", "getBounds newArray newArray_"),
    ("Monad", ">>= >> return"),
    ("MonadFail", "fail"),
    ("MonadPlus", "mzero mplus"),
    ("Monoid", "mempty mappend mconcat"),
    ("Num", "+ - * negate abs signum fromInteger"),
    ("Ord", "compare < <= > >= max min"),
    ("Read", "readsPrec readList"),
    ("Real", "toRational"),
    (
        "RealFloat",
        "floatRadix floatDigits floatRange decodeFloat encodeFloat exponent significand scaleFloat isNaN isInfinite \
         isDenormalized isNegativeZero isIEEE atan2",
    ),
    ("RealFrac", "properFraction truncate round ceiling floor"),
    ("Semigroup", "<>"),
    ("Show", "showsPrec show showList"),
    ("Traversable", "traverse sequenceA mapM sequence"),
];

/// None if the name is not that of a standard class.
pub fn methods<'a>(class: &str) -> impl Iterator<Item = &'a str> {
    CLASSES.iter().find(|entry| entry.0 == class).into_iter().flat_map(|entry| entry.1.split(' '))
}
