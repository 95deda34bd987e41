//! The primitives in full. The interpreter, the specializer and native code all end here for the rare cases.

use super::Runtime;
use super::error::{Failure, Fault, Outcome};
use super::number::{self, Problem};
use super::{characters, digits};
use crate::gc::{Header, Kind, Storage, Tag, Word};
use crate::lang::core::{ConId, Constructor, Span, TypeId};
use crate::lang::prim::Prim;
use std::cmp::Ordering;

/// What [`Prim::Kind`] gives.
pub mod kind {
    use crate::gc::{Kind, Word};

    pub const INTEGER: i64 = 0;
    pub const DOUBLE: i64 = 1;
    pub const CHARACTER: i64 = 2;
    pub const CONSTRUCTOR: i64 = 3;
    pub const FUNCTION: i64 = 4;

    #[inline]
    pub fn of(value: Word) -> i64 {
        match value.kind() {
            _ if value.tag().is_some() => CONSTRUCTOR,
            _ if value.as_char().is_some() => CHARACTER,
            Some(Kind::Double) => DOUBLE,
            Some(Kind::Closure) => FUNCTION,
            _ => INTEGER,
        }
    }
}

pub const fn tag(con: ConId) -> Tag {
    Tag(con.0)
}

const _: () = assert!(tag(ConId::WEAK).0 == Tag::WEAK.0 && tag(ConId::LOST).0 == Tag::LOST.0);

/// What each character of a string takes.
pub const CELL_BYTES: usize = 24;
pub const NIL: Word = Word::nullary(tag(ConId::NIL));
pub const UNIT: Word = Word::nullary(tag(ConId::UNIT));

#[inline]
pub fn truth(holds: bool) -> Word {
    Word::nullary(tag(if holds { ConId::TRUE } else { ConId::FALSE }))
}

/// What a comparison gives for operands in this order; `None` is for NaN.
#[inline]
pub fn verdict(prim: Prim, order: Option<Ordering>) -> Word {
    match prim {
        Prim::Eq => truth(order == Some(Ordering::Equal)),
        Prim::Ne => truth(order != Some(Ordering::Equal)),
        Prim::Lt => truth(order.is_some_and(Ordering::is_lt)),
        Prim::Le => truth(order.is_some_and(Ordering::is_le)),
        Prim::Gt => truth(order.is_some_and(Ordering::is_gt)),
        Prim::Ge => truth(order.is_some_and(Ordering::is_ge)),
        _ => Word::nullary(tag(match order {
            Some(Ordering::Less) => ConId::LT,
            Some(Ordering::Equal) => ConId::EQ,
            _ => ConId::GT,
        })),
    }
}

impl Runtime {
    /// A primitive that depends on its operands alone, and changes nothing.
    #[inline]
    pub fn pure_primitive(&mut self, prim: Prim, a: Word, b: Word) -> Result<Word, Problem> {
        if let Some(result) = number::quick(&mut self.heap, prim, a, b) {
            return Ok(result);
        }
        if [a, b].iter().any(|word| word.kind() == Some(Kind::BigInt))
            && let Some(result) = digits::apply(&mut self.heap, prim, a, b, self.options.max_memory / 8)
        {
            return Ok(result);
        }
        self.other_primitive(prim, a, b)
    }

    #[inline(never)]
    fn other_primitive(&mut self, prim: Prim, a: Word, b: Word) -> Result<Word, Problem> {
        let character = || a.as_char().ok_or(Problem::Operand(a, "a character"));
        Ok(match prim {
            Prim::Max | Prim::Min => number::choose(prim, a, b)?,
            Prim::Ord => Word::small(i64::from(u32::from(character()?))),
            Prim::Chr => {
                let code = a.as_int().ok_or(Problem::Operand(a, "an integer"))?;
                let char = u32::try_from(code).ok().and_then(char::from_u32);
                Word::char(char.ok_or(Problem::Other("no character has this code"))?)
            }
            Prim::ToUpper | Prim::ToLower | Prim::Category => characters::look_up(prim, character()?),
            Prim::ShowNumber if let Some(int) = a.as_int() => {
                self.list(itoa::Buffer::new().format(int).bytes().map(|digit| Word::char(digit.into())))
            }
            Prim::ShowNumber => self.text(&number::show(a, self.max_text())?),
            Prim::Decode => {
                let array =
                    a.as_array().filter(|it| it.storage() == Storage::Bits).ok_or(Problem::Operand(a, "bytes"))?;
                self.text(&array.with_bytes(|bytes| String::from_utf8_lossy(bytes).into_owned()))
            }
            Prim::Mismatch => self.text(&self.mismatch(a.resolved())),
            Prim::Kind => Word::small(kind::of(a)),
            Prim::Fields if a.has_fields() => self.list(a.parts()),
            Prim::Fields => NIL,
            Prim::ConName | Prim::ConLabels | Prim::ConInfix | Prim::ConIndex | Prim::ConSiblings => {
                self.reflect(prim, a.tag().ok_or(Problem::Operand(a, "a constructor"))?)?
            }
            _ => number::apply(&mut self.heap, prim, a, b, self.options.max_memory / 8)?,
        })
    }

    fn constructor(&self, tag: Tag) -> &Constructor {
        &self.program.core.constructors[tag.0 as usize]
    }

    fn reflect(&mut self, prim: Prim, of: Tag) -> Result<Word, Problem> {
        Ok(match prim {
            Prim::ConName => self.text(&self.constructor(of).name.clone()),
            Prim::ConLabels => {
                let labels: Vec<_> = self.constructor(of).labels.clone().iter().map(|label| self.text(label)).collect();
                self.list(labels.into_iter())
            }
            Prim::ConInfix => Word::small(self.constructor(of).infix.map_or(-1, i64::from)),
            Prim::ConIndex => {
                let index = self.enumerated(of, |all| all.iter().position(|&con| tag(con) == of))?;
                Word::small(index.flatten().unwrap_or(0) as i64)
            }
            _ => {
                let is_plain = |con: &Tag| self.constructor(*con).arity == 0;
                let plain = self.enumerated(of, |all| Vec::from_iter(all.iter().copied().map(tag).filter(is_plain)))?;
                self.list(plain.unwrap_or_default().into_iter().map(Word::nullary))
            }
        })
    }

    /// What the types of a constructor answer, of those that do. It is a problem if they disagree.
    fn unanimous<T: PartialEq>(&self, of: Tag, ask: impl Fn(TypeId) -> Option<T>) -> Result<Option<T>, Problem> {
        let mut answers = self.constructor(of).types.iter().filter_map(|&id| Some((id, ask(id)?)));
        let Some((first, answer)) = answers.next() else { return Ok(None) };
        match answers.find(|other| other.1 != answer) {
            Some((second, _)) => Err(Problem::Ambiguous(of, [first, second])),
            None => Ok(Some(answer)),
        }
    }

    /// Asks about the constructors of a constructor's type, which is an enumeration if any that has it is one.
    fn enumerated<T: PartialEq>(&self, of: Tag, ask: impl Fn(&[ConId]) -> T) -> Result<Option<T>, Problem> {
        let (core, types) = (&self.program.core, &self.constructor(of).types);
        let is_choosy = types.len() > 1 && types.iter().any(|&id| core.is_enumeration(id));
        self.unanimous(of, |id| {
            (!is_choosy || core.is_enumeration(id)).then(|| ask(&core.types[id.index()].constructors))
        })
    }

    pub fn list(&mut self, items: impl DoubleEndedIterator<Item = Word>) -> Word {
        items.rfold(NIL, |rest, item| self.heap.object_of(Header::con(tag(ConId::CONS), 2), &[item, rest]))
    }

    pub fn text(&mut self, text: &str) -> Word {
        self.list(text.chars().map(Word::char))
    }

    /// The length of the longest string that fits the memory limit.
    pub fn max_text(&self) -> usize {
        self.options.max_memory / CELL_BYTES
    }

    /// A comparison, or `None` if it is for the library to finish on the fields.
    #[inline(never)]
    pub fn compare(&self, prim: Prim, a: Word, b: Word, span: Span) -> Outcome<Option<Word>> {
        if let Some(order) = number::order_of_immediates(a, b) {
            return Ok(Some(verdict(prim, Some(order))));
        }
        let order = match (a.tag(), b.tag()) {
            (Some(x), Some(y)) if x == y && a.has_fields() => return Ok(None),
            (Some(x), Some(y)) => self.verdict_on_tags(prim, x, y).map_err(|problem| self.explain(problem, span))?,
            _ if matches!(prim, Prim::Eq | Prim::Ne) && a.as_array().and(b.as_array()).is_some() => {
                Some(verdict(prim, (a == b).then_some(Ordering::Equal)))
            }
            _ => number::order(a, b).ok().map(|order| verdict(prim, order)),
        };
        order.map(Some).ok_or_else(|| self.explain(Problem::Incomparable(a, b), span))
    }

    /// Compares constructors by their place in the declarations that list both, if there are any and they agree.
    pub fn compare_tags(&self, prim: Prim, a: Tag, b: Tag) -> Option<Word> {
        self.verdict_on_tags(prim, a, b).ok()?
    }

    fn verdict_on_tags(&self, prim: Prim, a: Tag, b: Tag) -> Result<Option<Word>, Problem> {
        if a == b || matches!(prim, Prim::Eq | Prim::Ne) {
            return Ok(Some(verdict(prim, Some(a.0.cmp(&b.0)))));
        }
        self.unanimous(a, |id| {
            let constructors = &self.program.core.types[id.index()].constructors;
            let rank = |wanted| constructors.iter().position(|&con| tag(con) == wanted);
            Some(verdict(prim, Some(rank(a)?.cmp(&rank(b)?))))
        })
    }

    #[cold]
    pub fn explain(&self, problem: Problem, span: Span) -> Box<Fault> {
        match problem {
            Problem::Operand(found, wanted) => {
                Fault::error(format!("expected {wanted}, but found {}", self.describe(found)), span)
            }
            Problem::Other(message) => Fault::error(message, span),
            Problem::Incomparable(a, b) => {
                Fault::error(format!("cannot compare {} with {}", self.describe(a), self.describe(b)), span)
            }
            Problem::DivideByZero => Fault::of_kind(Failure::DivideByZero, "divide by zero", span),
            Problem::Ambiguous(of, types) => {
                let [first, second] = types.map(|id| self.describe_type(id));
                let name = &self.constructor(of).name;
                let message = format!("the order of `{name}` is ambiguous: {first} and {second} disagree on it");
                let advice = "values carry no type: rename one constructor, or hide the Prelude's in an import";
                Box::new(Fault::Error { kind: Failure::Call, message, span, notes: vec![advice.into()] })
            }
            Problem::TooLarge => self.out_of_memory(span),
        }
    }
}

/// As much of a string as is evaluated.
pub fn read_text(list: Word) -> String {
    read_list(list).map_while(Word::as_char).collect()
}

/// The elements of as much of a list as is evaluated.
pub fn read_list(list: Word) -> impl Iterator<Item = Word> {
    let cell = |word: Word| Some(word.resolved()).filter(|cell| cell.tag() == Some(tag(ConId::CONS)));
    std::iter::successors(cell(list), move |last| cell(last.slot(1))).map(|cell| cell.slot(0).resolved())
}
