//! Functions used as stores. An *overlay* is a closure `\u -> if u == k then e else f u`, with no `f` in `e`.
//! In a chain of them, the first with a key hides the rest:
//!
//! `over k e (over j d (over k e' f)) = over j d (over k e f)`, if `j` and `k` are unequal constants.
//!
//! So a store that is updated in a loop has one layer for each name, always in the same order, as a map would.

use super::Evaluator;
use crate::code::{BlockRef, Exit, Operand};
use crate::gc::{Header, Kind, Word};
use crate::lang::prim::Prim;
use crate::runtime::number::order_of_immediates;
use crate::runtime::primitives::verdict;
use crate::specialize::generalize::evidence::plain;
use crate::specialize::policy::ledger::Ticks;
use crate::specialize::policy::{FEW, MANY, SEARCH_STEPS, STEP};
use crate::specialize::state::{Node, Words};
use crate::specialize::unit::original;
use smallvec::SmallVec;
use std::cmp::Ordering;

/// What a register holds on the way through an overlay whose key is not the one sought.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Sought,
    Capture(usize),
    Constant(Word),
}

struct Layer {
    closure: Word,
    header: Header,
    captures: Words,
    key: Word,
    /// Which capture is the function under it.
    under: usize,
}

impl Evaluator<'_> {
    /// The code and captures of a closure, as it was made.
    fn as_made(&self, closure: Word) -> Option<(BlockRef, Words)> {
        let code = self.graph.header(closure).filter(|it| it.kind() == Kind::Closure).and_then(BlockRef::of)?;
        (!code.remembers.get()).then(|| original(code).unwrap_or_else(|| (code, self.graph.parts(closure))))
    }

    /// Follows the code of a closure, to see whether all that it does for another key is to pass that on.
    fn layer(&self, closure: Word) -> Option<Layer> {
        let (code, captures) = self.as_made(closure).filter(|made| made.0.arity() == 1)?;
        let word = |held| match held {
            Held::Capture(index) => Some(self.graph.resolve(captures[index])),
            Held::Constant(word) => Some(self.graph.resolve(word)),
            Held::Sought => None,
        };
        let (mut block, mut key, mut in_hit) = (code, None, SmallVec::<[Held; 8]>::new());
        let inputs = [Held::Sought].into_iter().chain((0..captures.len()).map(Held::Capture));
        let mut registers: SmallVec<[_; 16]> = code.params().iter().copied().zip(inputs).collect();
        for _ in 0..2 * FEW {
            let read = |it: &Operand| match it.reg() {
                Some(reg) => registers.iter().rfind(|pair| pair.0 == reg).map(|pair| pair.1),
                None => Some(Held::Constant(it.word())),
            };
            let body = block.body().filter(|body| body.ops.is_empty())?;
            let result = match &body.exit {
                Exit::Eval { value, .. } => {
                    read(value).filter(|&it| word(it).is_none_or(|it| self.graph.is_value(it)))?
                }
                Exit::Compare { prim: prim @ (Prim::Eq | Prim::Ne), args: [a, b], .. } if key.is_none() => {
                    let ((Held::Sought, other) | (other, Held::Sought)) = (read(a)?, read(b)?) else { return None };
                    key = Some(word(other)?);
                    Held::Constant(verdict(*prim, Some(Ordering::Less)))
                }
                Exit::Switch { subject, arms, default, .. } => {
                    let tag = word(read(subject)?)?.as_nullary()?;
                    let taken = arms.iter().find(|arm| arm.tag == tag).map(|arm| arm.block).or(*default)?;
                    let others = arms.iter().map(|arm| arm.block).chain(*default).filter(|&other| other != taken);
                    others.for_each(|other| {
                        in_hit.extend(other.params().iter().filter_map(|reg| read(&reg.word().into())))
                    });
                    block = taken;
                    continue;
                }
                Exit::Call { callee, args, then: None, .. } => {
                    let args: SmallVec<[Held; 8]> = args.iter().map(read).collect::<Option<_>>()?;
                    if let (Some(key), Held::Capture(under), [Held::Sought]) = (key, read(callee)?, &args[..]) {
                        // Its own value must not depend on what is under it, and its code may count on that being a value.
                        let is_free =
                            !in_hit.contains(&Held::Capture(under)) && self.graph.is_value(word(read(callee)?)?);
                        return is_free.then(|| Layer { closure, header: code.header(), captures, key, under });
                    }
                    let (target, held) = self.as_made(word(read(callee)?)?).filter(|it| it.0.arity() == args.len())?;
                    let inputs = args.into_iter().chain(held.into_iter().map(Held::Constant));
                    (block, registers) = (target, target.params().iter().copied().zip(inputs).collect());
                    continue;
                }
                _ => return None,
            };
            block = body.exit.then()?;
            registers.push((block.params()[0], result));
        }
        None
    }

    /// Whether two names are equal, if they are known as far as that takes, and can be compared.
    fn are_equal(&self, first: Word, second: Word) -> Option<bool> {
        let mut pending = SmallVec::<[_; 8]>::from_slice(&[(first, second)]);
        for _ in 0..MANY * FEW {
            let Some(pair) = pending.pop() else { return Some(true) };
            let [a, b] = [pair.0, pair.1].map(|word| plain(self.graph.resolve(word)));
            let is_same = match (self.tag_of(a), self.tag_of(b)) {
                (Some(x), Some(y)) if x != y => self.runtime.compare_tags(Prim::Eq, x, y).map(|_| false)?,
                (Some(_), Some(_)) if a.as_nullary().is_none() => {
                    pending.extend(self.graph.parts(a).into_iter().zip(self.graph.parts(b)).rev());
                    true
                }
                (Some(_), Some(_)) => true,
                _ => order_of_immediates(a, b)? == Ordering::Equal,
            };
            if !is_same {
                return Some(false);
            }
        }
        None
    }

    /// The layers of a chain that are not hidden, each in the place of the last with its key, and what is under them.
    /// None if that is the chain as it is.
    fn visible_layers(&mut self, mut closure: Word) -> Option<(Vec<Layer>, Word)> {
        let (mut layers, mut hides) = (Vec::<Layer>::new(), false);
        for _ in 0..SEARCH_STEPS {
            let Some(layer) = self.layer(closure).filter(|_| layers.len() < MANY) else { break };
            let verdicts: Option<Vec<bool>> = layers.iter().map(|it| self.are_equal(it.key, layer.key)).collect();
            let Some(verdicts) = verdicts else { break };
            self.meter.cost += STEP + Ticks(verdicts.len() as i64);
            closure = self.graph.resolve(layer.captures[layer.under]);
            let hider = verdicts.iter().position(|&is_equal| is_equal).map(|index| layers.remove(index));
            hides |= hider.is_some();
            layers.push(hider.unwrap_or(layer));
        }
        hides.then_some((layers, closure))
    }

    /// Drops the hidden layers under those of these objects that are overlays. Says whether there were any.
    pub fn drop_hidden_layers(&mut self, objects: &[Word]) -> bool {
        let mut has_dropped = false;
        for &object in objects {
            if self.graph.is_still(object, Kind::Closure)
                && let Some((layers, under)) = self.visible_layers(object)
            {
                let chain = self.stack_layers(layers, under);
                self.graph.link(object, chain);
                has_dropped = true;
            }
        }
        has_dropped
    }

    fn stack_layers(&mut self, layers: Vec<Layer>, mut chain: Word) -> Word {
        for Layer { closure, header, mut captures, under, .. } in layers.into_iter().rev() {
            captures[under] = chain;
            chain = self.make(header, &captures);
            // What the copy decides, the original would have.
            if let Some(witness) = self.graph.node(closure).map(Node::witness) {
                self.graph.object_mut(chain).witness = witness;
            }
        }
        chain
    }
}
