//! Finds the arms that no call can take, so that they are neither specialized nor printed.
//!
//! A run specializes only where it goes. A reader has no run, and so follows what each register can hold: every set of
//! forms starts empty and grows with the code that is found, and an arm is dead until a form that takes it arrives.
//! A thunk has the forms of its value. Whatever comes from a caller or an unknown function is anything.

use super::graph::Boundary;
use super::names::spelling;
use crate::code::{Alloc, BlockRef, Exit, Op, Operand, Reg};
use crate::gc::{Kind, Tag, Word};
use crate::lang::core::{ConId, index_type};
use crate::lang::prim::Prim;
use crate::runtime::code_of;
use crate::runtime::primitives::kind::{CONSTRUCTOR, DOUBLE, FUNCTION, INTEGER};
use crate::runtime::primitives::{kind, tag};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// A set with more forms than this holds anything, which bounds the work.
const MAX_FORMS: usize = 32;

index_type!(/** The forms of one register, field or result. */ SetId);

impl SetId {
    fn after(self, count: usize) -> SetId {
        SetId(self.0 + count as u32)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Anything,
    /// Any value of a kind other than `CONSTRUCTOR`.
    OfKind(i64),
    /// The integer that `Prim::Kind` has given.
    Answer(i64),
    /// A constructor that code makes, and the set of its first field.
    Made(Tag, SetId),
    /// A constructor in the heap, or one without fields.
    Constant(Word),
}

impl Form {
    fn of(word: Word) -> Form {
        match word.resolved() {
            word if word.is_lazy() => Form::Anything,
            word if word.tag().is_some() => Form::Constant(word),
            word => Form::OfKind(kind::of(word)),
        }
    }

    fn nullary(con: ConId) -> Form {
        Form::Constant(Word::nullary(tag(con)))
    }

    fn kind(self) -> Option<i64> {
        match self {
            Form::Anything => None,
            Form::OfKind(kind) => Some(kind),
            Form::Answer(_) => Some(INTEGER),
            Form::Made(..) | Form::Constant(_) => Some(CONSTRUCTOR),
        }
    }

    fn tag(self) -> Option<Tag> {
        match self {
            Form::Made(tag, _) => Some(tag),
            Form::Constant(word) => word.tag(),
            _ => None,
        }
    }
}

/// What is done with each form of a set.
#[derive(Clone, Copy)]
enum Use {
    Copy(SetId),
    /// As an operand of arithmetic, whose result is a double if it is.
    Arithmetic(SetId),
    Kind(SetId),
    Equals(i64, SetId),
    /// As the subject of the `Switch` that ends this block.
    Branch(BlockRef),
    /// As the value of a constant that the first block evaluates before it goes on to the second.
    Resume(BlockRef, BlockRef),
}

#[derive(Default)]
struct Set {
    forms: SmallVec<[Form; 1]>,
    uses: SmallVec<[Use; 1]>,
}

#[derive(Default)]
pub struct Flow {
    sets: Vec<Set>,
    /// The set of each block's result. Those of its parameters follow.
    blocks: HashMap<BlockRef, SetId>,
    /// The sets of the heap's thunks that code evaluates, until they have been tried.
    thunks: HashMap<Word, SetId>,
    pending: Vec<(Form, Use)>,
}

type Registers = HashMap<Reg, SetId>;

impl Flow {
    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.sets[..])
    }

    /// Takes in a block, whose arms are all dead so far.
    pub fn add_block(&mut self, block: BlockRef, boundary: &mut Boundary) {
        let (result, Some(body)) = (self.result(block, boundary), block.body()) else { return };
        (1..=block.arity()).for_each(|argument| self.insert(result.after(argument), Form::Anything));
        let mut registers: Registers = block.params().iter().copied().zip((1..).map(|at| result.after(at))).collect();
        body.ops.iter().for_each(|op| self.op(op, &mut registers, boundary));
        let value = match (&body.exit, boundary.only_arms.get(&block)) {
            (_, Some(&next)) | (&Exit::Goto(next), _) => self.jump(next, &registers, &[], boundary),
            (Exit::Match { miss, .. }, _) => self.jump(miss.get(), &registers, &[], boundary),
            (Exit::Eval { value, then }, _) if value.reg().is_none() && value.word().resolved().is_lazy() => {
                let new = self.new_sets(1);
                let set = *self.thunks.entry(value.word().resolved()).or_insert(new);
                // Nothing follows a constant that can only fail.
                if let Some(then) = *then {
                    boundary.dead_arms.insert((block, Some(then)));
                    self.watch(set, Use::Resume(block, then));
                }
                set
            }
            (Exit::Return(value) | Exit::Eval { value, .. }, _) => self.operand(value, &registers),
            (Exit::Call { callee, args, .. }, _) => match callee.word().resolved() {
                known if known.is_closure() && code_of(known).arity() == args.len() && boundary.enters(known) => {
                    self.result(code_of(known), boundary)
                }
                known if boundary.outside.get(&known).is_some_and(|it| &*it.name == spelling(Prim::Error).name) => {
                    self.set_of((args.len() < code_of(known).arity()).then_some(Form::Anything))
                }
                _ => self.set_of([Form::Anything]),
            },
            (Exit::Invoke { block, args, .. }, _) => self.pass(*block, 0, args, &registers, boundary),
            (Exit::Compare { prim, args, .. }, _) => self.compare(*prim, args, &registers),
            (Exit::Switch { subject, arms, default, .. }, _) => {
                for (next, fields) in arms.iter().map(|arm| (arm.block, &*arm.fields)).chain(default.zip(Some(&[][..])))
                {
                    boundary.dead_arms.insert((block, Some(next)));
                    let value = self.jump(next, &registers, fields, boundary);
                    self.watch(value, Use::Copy(result));
                }
                boundary.dead_arms.insert((block, None));
                let subject = self.operand(subject, &registers);
                return self.watch(subject, Use::Branch(block));
            }
            (Exit::Fail { .. }, _) => return,
        };
        let value = body.exit.then().map_or(value, |then| {
            registers.insert(then.params()[0], value);
            self.jump(then, &registers, &[], boundary)
        });
        self.watch(value, Use::Copy(result));
    }

    /// Takes in an object of the heap.
    pub fn add_constant(&mut self, word: Word, boundary: &Boundary) {
        if let Some(code) = word.is_pointer().then(|| BlockRef::of(word.header())).flatten() {
            let result = self.result(code, boundary);
            word.parts().zip(1 + code.arity()..).for_each(|(part, at)| self.insert(result.after(at), Form::of(part)));
        }
    }

    /// Takes in what has become of a thunk of the heap, now that it has been tried.
    pub fn resolve(&mut self, thunk: Word, boundary: &Boundary) {
        let (Some(set), value) = (self.thunks.remove(&thunk), thunk.resolved()) else { return };
        match (value.is_lazy() && boundary.enters(value)).then(|| BlockRef::of(value.header())).flatten() {
            Some(code) => {
                let result = self.result(code, boundary);
                self.watch(result, Use::Copy(set));
            }
            None => self.insert(set, Form::of(value)),
        }
    }

    /// Has a new stand-in take all that was meant for a block.
    pub fn redirect(&mut self, block: BlockRef, stand_in: BlockRef) {
        self.blocks.get(&block).copied().into_iter().for_each(|sets| _ = self.blocks.insert(stand_in, sets));
    }

    /// Draws all the conclusions, and gives the arms that have come to life, each after its branch.
    pub fn settle(&mut self, boundary: &mut Boundary) -> Vec<(BlockRef, BlockRef)> {
        let mut revived = Vec::new();
        while let Some((form, usage)) = self.pending.pop() {
            match (usage, form) {
                (Use::Copy(to), _) => self.insert(to, form),
                (Use::Arithmetic(_), _) if form.kind() == Some(INTEGER) => {}
                (Use::Arithmetic(to), _) => self.insert(to, Form::OfKind(DOUBLE)),
                (Use::Kind(to), _) => self.insert(to, form.kind().map_or(Form::OfKind(INTEGER), Form::Answer)),
                (Use::Equals(wanted, to), Form::Answer(kind)) => {
                    self.insert(to, Form::nullary(if kind == wanted { ConId::TRUE } else { ConId::FALSE }));
                }
                (Use::Equals(_, to), _) => {
                    [ConId::FALSE, ConId::TRUE].into_iter().for_each(|con| self.insert(to, Form::nullary(con)));
                }
                (Use::Resume(block, then), _) => {
                    revived.extend(boundary.dead_arms.remove(&(block, Some(then))).then_some((block, then)));
                }
                (Use::Branch(block), _) => {
                    let taken = self.branch(block, form, boundary).into_iter();
                    let new = taken.filter(|&arm| boundary.dead_arms.remove(&(block, arm)));
                    revived.extend(new.flatten().map(|arm| (block, arm)));
                }
            }
        }
        revived
    }

    /// The arms that a form may take, with `None` for a failure to match.
    fn branch(&mut self, block: BlockRef, form: Form, boundary: &Boundary) -> Vec<Option<BlockRef>> {
        let Some(Exit::Switch { arms, default, .. }) = block.body().map(|body| &body.exit) else { return Vec::new() };
        let mut taken = Vec::new();
        for arm in arms.iter().filter(|arm| form == Form::Anything || form.tag() == Some(arm.tag)) {
            let result = self.result(arm.block, boundary);
            for &(index, reg) in &arm.fields {
                let Some(at) = arm.block.params().iter().position(|&param| param == reg) else { continue };
                match form {
                    Form::Made(_, first) => self.watch(first.after(index), Use::Copy(result.after(1 + at))),
                    Form::Constant(word) => self.insert(result.after(1 + at), Form::of(word.slot(index))),
                    _ => self.insert(result.after(1 + at), Form::Anything),
                }
            }
            taken.push(Some(arm.block));
        }
        taken.extend((taken.is_empty() || form == Form::Anything).then_some(*default));
        taken
    }

    fn new_sets(&mut self, count: usize) -> SetId {
        self.sets.resize_with(self.sets.len() + count, Set::default);
        SetId((self.sets.len() - count) as u32)
    }

    fn set_of(&mut self, forms: impl IntoIterator<Item = Form>) -> SetId {
        let set = self.new_sets(1);
        self.sets[set.index()].forms.extend(forms);
        set
    }

    fn insert(&mut self, set: SetId, form: Form) {
        let Set { forms, uses } = &mut self.sets[set.index()];
        let form = if forms.len() == MAX_FORMS && !forms.contains(&form) { Form::Anything } else { form };
        if !forms.contains(&form) && forms.last() != Some(&Form::Anything) {
            forms.push(form);
            self.pending.extend(uses.iter().map(|&usage| (form, usage)));
        }
    }

    fn watch(&mut self, set: SetId, usage: Use) {
        let Set { forms, uses } = &mut self.sets[set.index()];
        uses.push(usage);
        self.pending.extend(forms.iter().map(|&form| (form, usage)));
    }

    fn result(&mut self, block: BlockRef, boundary: &Boundary) -> SetId {
        let block = boundary.code(block);
        let result = self.blocks.get(&block).copied().unwrap_or_else(|| self.new_sets(1 + block.params().len()));
        *self.blocks.entry(block).or_insert(result)
    }

    fn operand(&mut self, operand: &Operand, registers: &Registers) -> SetId {
        operand.reg().map_or_else(|| self.set_of([Form::of(operand.word())]), |reg| registers[&reg])
    }

    fn copy(&mut self, operands: &[Operand], first: SetId, registers: &Registers) {
        for (at, operand) in operands.iter().enumerate() {
            let from = self.operand(operand, registers);
            self.watch(from, Use::Copy(first.after(at)));
        }
    }

    /// Gives a block all its parameters but the first `skipped`, and gives its result.
    fn pass(&mut self, to: BlockRef, skipped: usize, args: &[Operand], from: &Registers, boundary: &Boundary) -> SetId {
        let result = self.result(to, boundary);
        self.copy(args, result.after(1 + skipped), from);
        result
    }

    /// The same for a block that takes the registers as they are, but for the fields of its arm.
    fn jump(&mut self, to: BlockRef, registers: &Registers, fields: &[(usize, Reg)], boundary: &Boundary) -> SetId {
        let result = self.result(to, boundary);
        for (reg, at) in to.params().iter().zip(1..).filter(|param| fields.iter().all(|field| field.1 != *param.0)) {
            self.watch(registers[reg], Use::Copy(result.after(at)));
        }
        result
    }

    fn op(&mut self, op: &Op, registers: &mut Registers, boundary: &Boundary) {
        let (dst, value) = match op {
            Op::Alloc(alloc) => {
                let (object, parts) = self.object(alloc, boundary);
                self.copy(&alloc.parts, parts, registers);
                (alloc.dst, object)
            }
            Op::Knot(allocs) => {
                let made: Vec<_> = allocs.iter().map(|alloc| self.object(alloc, boundary)).collect();
                registers.extend(allocs.iter().zip(&made).map(|(alloc, made)| (alloc.dst, made.0)));
                return allocs.iter().zip(made).for_each(|(alloc, made)| self.copy(&alloc.parts, made.1, registers));
            }
            Op::Prim { dst, prim, args, .. } => (*dst, self.primitive(*prim, args, registers)),
            Op::Move { dst, value } => (*dst, self.operand(value, registers)),
            Op::Access { dst, .. } => (*dst, self.set_of([Form::Anything])),
            Op::Update { .. } => return,
        };
        registers.insert(dst, value);
    }

    /// The set of a new object, and the one that takes its first part.
    fn object(&mut self, alloc: &Alloc, boundary: &Boundary) -> (SetId, SetId) {
        if let Some(code) = BlockRef::of(alloc.header) {
            let result = self.result(code, boundary);
            let is_closure = alloc.header.kind() == Kind::Closure;
            return (
                if is_closure { self.set_of([Form::OfKind(FUNCTION)]) } else { result },
                result.after(1 + code.arity()),
            );
        }
        let first = self.new_sets(alloc.parts.len());
        (self.set_of([alloc.header.tag().map_or(Form::Anything, |tag| Form::Made(tag, first))]), first)
    }

    fn primitive(&mut self, prim: Prim, args: &[Operand; 2], registers: &Registers) -> SetId {
        use Prim::*;
        let result = self.set_of(match prim {
            Kind | Error => None,
            Add | Sub | Mul | Negate | Abs | Div | Mod | Quot | Rem | Floor | Ceiling | Round | Truncate | Ord
            | ConIndex | Gcd | Wrap | Unsigned | WrapAdd | WrapSub | WrapMul => Some(Form::OfKind(INTEGER)),
            _ => Some(Form::Anything),
        });
        let usage = match prim {
            Kind => Use::Kind(result),
            Add | Sub | Mul | Negate | Abs => Use::Arithmetic(result),
            _ => return result,
        };
        for arg in &args[..prim.arity()] {
            let operand = self.operand(arg, registers);
            self.watch(operand, usage);
        }
        result
    }

    fn compare(&mut self, prim: Prim, args: &[Operand; 2], registers: &Registers) -> SetId {
        match (prim, args[1].word().as_int()) {
            (Prim::Eq, Some(wanted)) => {
                let (left, result) = (self.operand(&args[0], registers), self.new_sets(1));
                self.watch(left, Use::Equals(wanted, result));
                result
            }
            (Prim::Compare, _) => self.set_of([ConId::LT, ConId::EQ, ConId::GT].map(Form::nullary)),
            _ => self.set_of([ConId::FALSE, ConId::TRUE].map(Form::nullary)),
        }
    }
}
