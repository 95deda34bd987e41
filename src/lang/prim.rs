//! The primitive operations. Library source names one as `prim'Add`, and always saturates it.

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident / $arity:literal,)*) => {
        /// An operation on evaluated operands. A *number* is an integer or a double.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Prim { $($(#[$doc])* $name,)* }

        impl Prim {
            pub const ALL: &[Prim] = &[$(Prim::$name,)*];

            pub fn name(self) -> &'static str {
                match self { $(Prim::$name => stringify!($name),)* }
            }

            pub fn arity(self) -> usize {
                match self { $(Prim::$name => $arity,)* }
            }
        }
    };
}

primitives! {
    // Numbers. An integer that meets a double becomes one.
    Add / 2, Sub / 2, Mul / 2, Negate / 1, Abs / 1,
    // `if a <= b then b else a` and `if a <= b then a else b`, where one of the two is a number.
    Max / 2, Min / 2,
    // Integers only.
    Div / 2, Mod / 2, Quot / 2, Rem / 2, Gcd / 2, BitAnd / 2, BitOr / 2, BitXor / 2, ShiftLeft / 2, ShiftRight / 2,
    // From any integers to one of 64 bits with a sign, as Haskell's `Int` is.
    Wrap / 1, WrapAdd / 2, WrapSub / 2, WrapMul / 2,
    /// The same with no sign, as `Word` is.
    Unsigned / 1,
    /// The nearest double that a `Float` can hold.
    Single / 1,
    /// The double nearest to the shortest decimal that identifies a `Float`.
    Shortest / 1,
    // From numbers to a double.
    Divide / 2, Pow / 2, Atan2 / 2, ToDouble / 1, Sqrt / 1, Exp / 1, Log / 1,
    Sin / 1, Cos / 1, Tan / 1, Asin / 1, Acos / 1, Atan / 1, Sinh / 1, Cosh / 1, Tanh / 1,
    Asinh / 1, Acosh / 1, Atanh / 1, Log1p / 1, Expm1 / 1,
    // From a number to an integer.
    Floor / 1, Ceiling / 1, Round / 1, Truncate / 1,
    // Comparisons decide numbers, characters, different constructors and constructors without fields. Given
    // the same constructor with fields twice, each calls its function in the library: see `Prim::structural`.
    Eq / 2, Ne / 2, Lt / 2, Le / 2, Gt / 2, Ge / 2,
    /// Gives `LT`, `EQ` or `GT`.
    Compare / 2,
    /// From a character to its code.
    Ord / 1,
    /// From a code to its character.
    Chr / 1,
    ToUpper / 1, ToLower / 1,
    /// A character's Unicode general category, numbered as in `Data.Char.GeneralCategory`.
    Category / 1,
    /// A number as `show` writes it, with its minus sign and no parentheses.
    ShowNumber / 1,
    /// The double nearest to `mantissa * 10 ^ exponent`, both integers.
    Scientific / 2,
    /// 0 for an integer, 1 a double, 2 a character, 3 a constructor, 4 a function.
    Kind / 1,
    /// The list of a constructor's fields, which stay unevaluated.
    Fields / 1,
    /// A constructor's name, as a string.
    ConName / 1,
    /// The list of a constructor's record labels, as strings.
    ConLabels / 1,
    /// A constructor's precedence if it was declared infix, or else -1.
    ConInfix / 1,
    /// A constructor's position in its type, from 0.
    ConIndex / 1,
    /// The list of the constructors without fields in a constructor's type.
    ConSiblings / 1,
    /// `Error site message` fails. `site` is a `Span::to_site`; the message is already fully evaluated.
    Error / 2,
    /// Writes a fully evaluated string and a newline to standard error, and gives `()`. Never speculated.
    Trace / 1,
    // Effects. Only the library's actions have them, and code that is run on `IO'World`.
    /// A new array of one word, which is its operand, unevaluated.
    Cell / 1,
    /// `New storage length site x`, `Load storage array i` and `Store storage array i x` are the
    /// [accesses](crate::code::Access) of those names. The storage is a literal, `x` is not evaluated, and `Load` gives
    /// `IO'Pure` of the element.
    New / 4, Load / 3, Store / 4,
    /// `Index storage array i` is the element of an array that no longer changes. It has no effect.
    Index / 3,
    /// Gives its operand, an array that will not change again.
    Freeze / 1,
    /// A new array with the same elements.
    Copy / 1,
    /// Calls a function on `IO'World`, and gives any failure as a raise.
    Try / 1,
    /// Fails with a raise, such as `IO'Thrown`.
    Raise / 1,
    /// Writes a character to a handle, and gives `()` or a refusal.
    PutChar / 2,
    /// Asks the host for something by number, and gives `IO'Pure` of the answer or a refusal.
    Host / 2,
    /// The string whose bytes are in an array of bits.
    Decode / 1,
    /// The words for a failed match of its operand.
    Mismatch / 1,
    /// Gives its operand, and specializes it now if it is a function.
    Specialize / 1,
    /// `Later b (C xs end)` is a function equal to `\t -> b (C xs t)`. It alone evaluates neither operand, and the
    /// second must be a value already. Only derived code has it.
    Later / 2,
    /// The same function, unevaluated and not remembered, as the first of a pair.
    Transition / 2,
    /// Gives its operand, about which the specializer then knows nothing.
    Dynamic / 1,
}

impl Prim {
    pub fn is_effect(self) -> bool {
        use Prim::*;
        matches!(self, Cell | New | Load | Store | Freeze | Copy | Try | PutChar | Host)
    }

    /// Whether it takes a few instructions on the operands that it usually has.
    pub fn is_quick(self) -> bool {
        use Prim::*;
        matches!(self, Add | Sub | Mul | Negate | Abs | Max | Min | Div | Mod | Quot | Rem | BitAnd | BitOr | BitXor)
            || matches!(self, ShiftLeft | ShiftRight | Divide | ToDouble | Sqrt | Floor | Ceiling | Round | Truncate)
            || matches!(self, Ord | Chr | Kind | Wrap | WrapAdd | WrapSub | WrapMul | Unsigned | Single)
            || self.looks_up_character()
    }

    pub fn looks_up_character(self) -> bool {
        matches!(self, Prim::ToUpper | Prim::ToLower | Prim::Category)
    }

    /// Whether only the lowest 64 bits of its operands matter.
    pub fn wraps(self) -> bool {
        matches!(self, Prim::Wrap | Prim::WrapAdd | Prim::WrapSub | Prim::WrapMul | Prim::Unsigned)
    }

    /// The primitive that gives the same as long as nothing overflows.
    pub fn unwrapped(self) -> Prim {
        match self {
            Prim::WrapAdd => Prim::Add,
            Prim::WrapSub => Prim::Sub,
            Prim::WrapMul => Prim::Mul,
            _ => self,
        }
    }

    /// The function of module `Lsm.Base` that finishes this comparison on two values of one constructor.
    pub fn structural(self) -> Option<&'static str> {
        Some(match self {
            Prim::Eq => "structuralEq",
            Prim::Ne => "structuralNe",
            Prim::Lt => "structuralLt",
            Prim::Le => "structuralLe",
            Prim::Gt => "structuralGt",
            Prim::Ge => "structuralGe",
            Prim::Compare => "structuralCompare",
            _ => return None,
        })
    }
}
