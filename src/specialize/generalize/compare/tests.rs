//! States are written as the arguments of one call: `?` is an unknown, `T` and `F` have no fields, `(C x y)` is an
//! object, and `!` marks an object or a number that has decided something.

use super::*;
use crate::code::{BlockRef, Origin, Store};
use crate::gc::Tag;
use crate::lang::core::Span;
use crate::specialize::generalize::evidence::plain;
use crate::specialize::state::FrameId;

struct Bench {
    evidence: Evidence,
    block: BlockRef,
    _store: Store,
}

impl Bench {
    fn new() -> Bench {
        let (mut store, origin) = (Store::default(), Origin::new("test".into(), Span::default()));
        let block = store.block(Role::Variant, Span::default(), origin, None);
        Bench { evidence: Evidence::default(), block, _store: store }
    }

    fn state(&mut self, text: &str) -> State {
        let (mut built, spaced) = (Built::default(), text.replace(')', " )"));
        let words = self.sequence(&mut spaced.split_whitespace(), &mut built);
        let frame = Frame { block: self.block, words, id: FrameId(0), site: Span::default() };
        let words = built.words.into_iter().map(Cell::new).collect();
        State { nodes: built.nodes.into(), words, frames: Box::new([frame]), ..State::default() }
    }

    fn sequence(&mut self, tokens: &mut std::str::SplitWhitespace, built: &mut Built) -> std::ops::Range<u32> {
        let mut words = Vec::new();
        while let Some(token) = tokens.next().filter(|&token| token != ")") {
            let (name, has_decided) = (token.trim_end_matches('!'), token.ends_with('!'));
            words.push(match name.as_bytes() {
                b"?" => {
                    let reg = built.register(Word::ZERO);
                    built.add(Node::Unknown(Unknown::new(reg, false)))
                }
                &[b'(', tag] => {
                    let parts = self.sequence(tokens, built);
                    let object = Object::new(Header::con(Tag(tag.into()), parts.len()), parts);
                    let witness = if has_decided { Witness::DECIDED } else { Witness::NONE };
                    built.add(Node::Object(Object { witness, ..object }))
                }
                &[tag @ b'A'..=b'Z'] => Word::nullary(Tag(tag.into())),
                _ => {
                    let number = self.evidence.compute(Word::small(name.parse().unwrap()), [Word::ZERO; 2], false);
                    has_decided.then(|| self.evidence.pin(number));
                    number
                }
            });
        }
        let range = built.reserve(words.len());
        built.words[range.start as usize..].copy_from_slice(&words);
        range
    }

    fn ask<'a>(&'a self, old: &'a State, new: &'a State) -> Question<'a> {
        Question { old, new, frames: 1, evidence: &self.evidence, untried: false }
    }
}

fn written(state: &State, words: &std::ops::Range<u32>) -> String {
    let letter = |tag: u32| char::from(tag as u8);
    let one = |word: Word| match (state.node(word), word.as_nullary()) {
        (Some(Node::Object(it)), _) => {
            format!("({} {})", letter(it.header.payload() as u32), written(state, &it.parts))
        }
        (Some(Node::Unknown(_)), _) => "?".into(),
        (_, Some(tag)) => letter(tag.0).into(),
        _ => plain(word).as_int().unwrap().to_string(),
    };
    Vec::from_iter(state.words_in(words).map(one)).join(" ")
}

fn distance(old: &str, new: &str) -> Distance {
    let mut bench = Bench::new();
    let (old, new) = (bench.state(old), bench.state(new));
    bench.ask(&old, &new).compare(Care::All).distance
}

/// Also checks that its code could run both.
fn generalization(old: &str, new: &str) -> (String, Vec<Cause>) {
    let mut bench = Bench::new();
    let (old, new) = (bench.state(old), bench.state(new));
    let Generalization { state, losses, .. } = bench.ask(&old, &new).generalize();
    assert!([&old, &new].iter().all(|instance| bench.ask(&state, instance).compare(Care::All).bindings.is_some()));
    (written(&state, &state.frames[0].words), losses.iter().map(|loss| loss.cause).collect())
}

#[test]
fn a_counter_is_a_parameter_and_a_key_number_is_another_place() {
    assert!(distance("(P! 3 7!)", "(P 4 7)").is_same_key());
    assert_eq!(distance("(P! 3 7!)", "(P 3 8)").hard, 1);
    assert_eq!(generalization("(P! 3 7!)", "(P 4 7)"), ("(P ? 7)".into(), vec![Cause::Counts]));
}

#[test]
fn only_what_has_decided_is_key() {
    assert!(distance("(A 1) T", "(B 1 2) T").is_same_key());
    assert_eq!(distance("(A! 1) T", "(B 1 2) T").far, 1);
    assert_eq!(distance("(A 1) T", "(A 1) F").near, 1);
    assert_eq!(generalization("(A 1) T", "(B 1 2) T"), ("? T".into(), vec![Cause::Stored]));
}

#[test]
fn an_unknown_covers_anything_and_nothing_else_covers_it() {
    let mut bench = Bench::new();
    let (open, closed) = (bench.state("(P! ? T)"), bench.state("(P! (A 1) T)"));
    assert_eq!(bench.ask(&open, &closed).compare(Care::UntilHard).bindings.map(|bindings| bindings.len()), Some(1));
    assert!(bench.ask(&closed, &open).compare(Care::UntilHard).bindings.is_none());
}

#[test]
fn what_has_grown_is_forgotten_whole() {
    let (old, new) = ("(S! (C! 5! N) F)", "(S (C 9 (C 5 N)) F)");
    assert_eq!(distance(old, new), Distance { far: 1, ..Distance::default() });
    assert_eq!(generalization(old, new), ("(S ? F)".into(), vec![Cause::Grows]));
}

#[test]
fn an_object_in_a_register_would_be_allocated_again() {
    let mut bench = Bench::new();
    let (virtual_pair, mut allocated) = (bench.state("(P! 1! T)"), bench.state("(P! 1! T)"));
    let Node::Object(pair) = &mut allocated.nodes[0] else { unreachable!() };
    pair.home = Some(Reg(0));
    assert!(bench.ask(&virtual_pair, &allocated).compare(Care::All).has_allocated);
    assert!(!bench.ask(&allocated, &allocated).compare(Care::All).has_allocated);
}

#[test]
fn a_state_is_its_own_generalization() {
    assert_eq!(generalization("(P! (A 1) ?) T 4!", "(P (A 1) ?) T 4"), ("(P (A 1) ?) T 4".into(), vec![]));
}
