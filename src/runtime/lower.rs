//! From core expressions to blocks, with flat closures: an object captures exactly its free variables.

mod captures;
mod effects;
mod postponed;

pub use postponed::Postponed;

use super::primitives::{NIL, tag};
use super::{Runtime, Sharing};
use crate::code::{Access, Alloc, Arm, BlockRef, Builder, Exit, Lambda, Op, Operand, Origin, Reg, Role};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::aging::shift;
use crate::lang::core::{Alt, ConId, Core, Expr, ExprId, LabelId, Literal, LocalId, Span};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use captures::{Captures, Pack};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// Where the value of an expression goes.
#[derive(Clone, Copy)]
enum Sink<'a> {
    Return,
    /// Into `result`, and on to `block`. If that only branches on it, a constant goes straight to its arm.
    Then {
        block: BlockRef,
        result: Reg,
        shortcuts: &'a [(Tag, BlockRef)],
    },
}

impl Sink<'_> {
    fn then(self) -> Option<BlockRef> {
        if let Sink::Then { block, .. } = self { Some(block) } else { None }
    }
}

/// A function or thunk being lowered. Its words are registers or constants.
struct Function {
    builder: Builder,
    entry: BlockRef,
    /// Its register for each variable of an enclosing function that it uses.
    captured: HashMap<LocalId, Word>,
    /// The same in order, each with its register in the function around this one and here.
    captures: Vec<(LocalId, Reg, Reg)>,
    /// What the enclosing function allocates just before this one.
    packs: Vec<Pack>,
    /// Whether each register holds a value on the path being lowered, and those that were evaluated on that path.
    evaluated: SmallVec<[bool; 16]>,
    forced: Vec<Reg>,
}

impl Function {
    fn new(entry: BlockRef, builder: Builder) -> Function {
        let (captured, captures, packs, evaluated, forced) = Default::default();
        Function { builder, entry, captured, captures, packs, evaluated, forced }
    }

    fn is_evaluated(&self, reg: Reg) -> bool {
        self.evaluated.get(reg.index()) == Some(&true)
    }

    fn note_evaluated(&mut self, reg: Reg) {
        while self.evaluated.len() <= reg.index() {
            self.evaluated.push(false);
        }
        self.evaluated[reg.index()] = true;
    }
}

pub struct Lowering<'m> {
    runtime: &'m mut Runtime,
    core: &'m Core,
    functions: Vec<Function>,
    /// How many more are around the first of those.
    depth: usize,
    labels: HashMap<LabelId, BlockRef>,
    /// The calls that stand for the result of the function around them.
    knots: HashMap<ExprId, LocalId>,
    captures: Captures,
}

impl<'m> Lowering<'m> {
    pub fn new(runtime: &'m mut Runtime, core: &'m Core) -> Self {
        let (functions, labels, knots, captures) = Default::default();
        Lowering { runtime, core, functions, depth: 0, labels, knots, captures }
    }

    fn function(&mut self) -> &mut Function {
        self.functions.last_mut().expect("expressions are lowered inside a function")
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.function().builder
    }

    fn block(&mut self, role: Role, span: Span) -> BlockRef {
        let origin = self.function().entry.origin.clone();
        self.runtime.store.block(role, span, origin, None)
    }

    /// Writes the body of `entry`, and gives the registers that an object of that code must capture.
    fn define(&mut self, entry: BlockRef, expr: ExprId, itself: Option<&Expr>, extra: usize) -> Vec<Word> {
        let (params, body) = self.split(entry, expr);
        let captures = self.write(entry, params, body, itself, extra);
        self.describe(entry, expr, captures.iter().map(|capture| capture.0));
        captures.iter().map(|capture| capture.1.word()).collect()
    }

    /// The parameters of a function or thunk, and its body.
    fn split(&self, entry: BlockRef, expr: ExprId) -> (&'m [LocalId], ExprId) {
        match (self.core.expr(expr), entry.role) {
            (Expr::Lam { params, body, .. }, Role::Function { .. }) => (params, *body),
            _ => (&[], expr),
        }
    }

    /// Keeps what is needed to age the closures of a lambda.
    fn describe(&self, entry: BlockRef, expr: ExprId, captures: impl IntoIterator<Item = LocalId>) {
        let ([params @ .., _], _) = self.split(entry, expr) else { return };
        let captures: Box<[LocalId]> = captures.into_iter().collect();
        let held = || params.iter().chain(&captures);
        let position = |strict: &LocalId| held().position(|local| local == strict);
        let strict = shift(self.core, expr).and_then(|strict| strict.iter().map(position).collect::<Option<_>>());
        entry.origin.shifts.set(strict.is_some());
        let (strict, (transition, opening, rebuilt_step)) = (strict.unwrap_or_default(), Default::default());
        entry.lambda.get_or_init(|| Box::new(Lambda { expr, captures, strict, transition, opening, rebuilt_step }));
    }

    /// Writes a closed lambda as the code of a thunk, which captures its arguments.
    pub fn define_thunk_of(&mut self, entry: BlockRef, lambda: ExprId) {
        let Expr::Lam { params, body, .. } = self.core.expr(lambda) else {
            unreachable!("what is derived is a lambda")
        };
        self.write(entry, params, *body, None, 0);
    }

    fn write(
        &mut self,
        entry: BlockRef,
        params: &[LocalId],
        body: ExprId,
        itself: Option<&Expr>,
        extra: usize,
    ) -> Vec<(LocalId, Reg, Reg)> {
        let arguments = (0..params.len() as u32).map(Reg);
        self.functions.push(Function::new(entry, Builder::new(entry, Reg(params.len() as u32))));
        self.write_body(params, body, itself);
        let Function { mut builder, captures, packs, .. } = self.functions.pop().expect("pushed above");
        self.allocate_packs(packs);
        let unused: Vec<_> = (0..extra).map(|_| builder.fresh()).collect();
        entry.set_params(arguments.chain(captures.iter().map(|capture| capture.2)).chain(unused).collect());
        builder.finish(&mut self.runtime.store, 0);
        captures
    }

    fn write_body(&mut self, params: &[LocalId], body: ExprId, itself: Option<&Expr>) {
        params.iter().zip(0..).for_each(|(&param, index)| self.bind(param, Reg(index).word()));
        if !params.is_empty() {
            self.builder().count_call();
        }
        match itself.and_then(|itself| self.knot_in(body, itself, params)) {
            Some(call) => self.tie(call, body),
            None => self.lower(body, Sink::Return),
        }
    }

    /// Finds `g xs` in `g xs = f (g xs)`, where `f` is a parameter. Under call-by-need the result would be a
    /// chain of copies of itself, as long as the deepest recursion through it.
    fn knot_in(&self, body: ExprId, itself: &Expr, params: &[LocalId]) -> Option<ExprId> {
        let is_param =
            |expr: ExprId, param: &LocalId| matches!(self.core.expr(expr), Expr::Local(local) if local == param);
        let Expr::App(head, args) = self.core.expr(body) else { return None };
        if self.runtime.options.sharing == Sharing::Lazy || !params.iter().any(|param| is_param(*head, param)) {
            return None;
        }
        args.iter().copied().find(|&arg| {
            let Expr::App(callee, passed) = self.core.expr(arg) else { return false };
            let same = match (self.core.expr(*callee), itself) {
                (Expr::Global(a), Expr::Global(b)) => a == b,
                (Expr::Local(a), Expr::Local(b)) => a == b,
                _ => false,
            };
            same && passed.len() == params.len() && passed.iter().zip(params).all(|(&arg, param)| is_param(arg, param))
        })
    }

    /// knot: `g xs = f (g xs)` becomes `g xs = let r = f r in r`.
    fn tie(&mut self, call: ExprId, body: ExprId) {
        let result = LocalId((self.core.locals.len() + self.knots.len()) as u32);
        self.knots.insert(call, result);
        self.bind_group(&[(result, body)]);
        let value = self.local(result).into();
        self.builder().end(Exit::Eval { value, then: None });
    }

    fn is_value(&mut self, word: Word) -> bool {
        word.as_placeholder().map_or(!word.is_lazy(), |reg| self.function().is_evaluated(Reg(reg)))
    }

    fn value_in(&mut self, reg: Reg) -> Word {
        self.function().note_evaluated(reg);
        reg.word()
    }

    /// Makes an object: once and for all, if it is a value with no variable in it.
    fn object(&mut self, header: Header, parts: Vec<Word>) -> Word {
        let is_value = header.pointer_tag() != Word::THUNK_TAG;
        if is_value && parts.iter().all(|part| part.as_placeholder().is_none()) {
            return self.runtime.heap.object(header, parts);
        }
        let reg = self.builder().alloc(header, parts);
        if is_value { self.value_in(reg) } else { reg.word() }
    }

    /// An expression, unevaluated.
    fn delay(&mut self, expr: ExprId) -> Word {
        if let Some(&result) = self.knots.get(&expr) {
            return self.local(result);
        }
        match self.core.expr(expr) {
            Expr::Local(local) => self.local(*local),
            Expr::Global(global) => self.runtime.global_object(self.core, *global),
            Expr::Literal(Literal::Integer(value)) => self.runtime.heap.integer(value),
            Expr::Literal(Literal::Double(value)) => self.runtime.heap.double(*value),
            Expr::Literal(Literal::Char(value)) => Word::char(*value),
            Expr::Literal(Literal::Text(text)) => self.runtime.literal_text(text),
            Expr::Con(con, fields) if fields.is_empty() => {
                if Word::nullary(tag(*con)) == self.runtime.effects.world {
                    self.note_effect();
                }
                Word::nullary(tag(*con))
            }
            Expr::List(items) => items.iter().rfold(NIL, |rest, &item| {
                let item = with_stack(|| self.delay(item));
                self.object(Header::con(tag(ConId::CONS), 2), vec![item, rest])
            }),
            _ => {
                let (header, parts) = self.layout(expr, None);
                self.object(header, parts)
            }
        }
    }

    /// The same outside a knot, where there may be other operations than allocations. `Later` is as cheap as its thunk.
    fn delay_or_age(&mut self, expr: ExprId) -> Word {
        if let Expr::Prim(Prim::Later, _) = self.core.expr(expr) { self.force(expr) } else { self.delay(expr) }
    }

    /// Binds a variable to what an expression has been lowered to.
    fn name(&mut self, local: LocalId, expr: ExprId, word: Word) {
        if word.as_placeholder().is_none() {
            self.runtime.program.aging.constants.insert(local, expr);
        }
        self.bind(local, word);
    }

    /// Evaluates in their turns those that the callee is sure to need, and delays the rest.
    fn arguments(&mut self, args: &[ExprId]) -> Box<[Operand]> {
        let turn = |(index, &arg)| Some((self.runtime.program.strictness.turn(arg)?, index));
        let mut early = Vec::from_iter(args.iter().enumerate().filter_map(turn));
        early.sort_unstable();
        let mut values = vec![None; args.len()];
        early.into_iter().for_each(|(_, index)| values[index] = Some(self.force(args[index])));
        args.iter().zip(values).map(|(&arg, value)| value.unwrap_or_else(|| self.delay_or_age(arg)).into()).collect()
    }

    fn delay_all(&mut self, exprs: &[ExprId]) -> Vec<Word> {
        exprs.iter().map(|&expr| self.delay(expr)).collect()
    }

    /// The object that stands for an expression.
    fn layout(&mut self, expr: ExprId, name: Option<LocalId>) -> (Header, Vec<Word>) {
        let span = self.core.span(expr);
        with_stack(|| match self.core.expr(expr) {
            Expr::Con(ConId::WEAK, _) if self.runtime.options.sharing == Sharing::Lazy => {
                (Header::WEAK, vec![Word::LOST])
            }
            Expr::Con(con, fields) if !fields.is_empty() => {
                (Header::con(tag(*con), fields.len()), self.delay_all(fields))
            }
            Expr::Lam { name: label, params, .. } => {
                let role = Role::Function { arity: params.len() as u32 };
                let entry = self.runtime.store.block(role, span, Origin::new(label.clone(), span), None);
                let captures = self.postpone(entry, expr, name.map(Expr::Local));
                self.sized(entry, captures)
            }
            _ => {
                let entry = self.block(Role::Thunk, span);
                let selection = self.selection(expr);
                let captures = self.define(entry, expr, None, selection.iter().len());
                match (selection, &captures[..]) {
                    (Some(selection), &[subject]) if !self.is_pack(subject) => {
                        (Header::with_code(Kind::Selector, 2, entry.address()), vec![subject, selection])
                    }
                    _ => self.sized(entry, captures.into_iter().chain(selection).collect()),
                }
            }
        })
    }

    fn sized(&mut self, entry: BlockRef, captures: Vec<Word>) -> (Header, Vec<Word>) {
        if entry.params().len() < Header::MAX_SLOTS {
            return (entry.header(), captures);
        }
        let failing = self.block(Role::Thunk, entry.span);
        let mut builder = Builder::new(failing, Reg(0));
        let message = format!("an expression may use at most {} local variables", Header::MAX_SLOTS - 1).into();
        builder.end(Exit::Fail { message, span: entry.span });
        builder.finish(&mut self.runtime.store, 0);
        (failing.header(), Vec::new())
    }

    /// Recognizes `case x of C .. y .. -> y`.
    fn selection(&self, expr: ExprId) -> Option<Word> {
        let Expr::Case { subject, alts, .. } = self.core.expr(expr) else { return None };
        let (Expr::Local(_), [alt]) = (self.core.expr(*subject), &alts[..]) else { return None };
        let Expr::Local(chosen) = self.core.expr(alt.body) else { return None };
        let index = alt.skipped + alt.fields.iter().position(|field| field == chosen)?;
        let only_subject = matches!(self.core.expr(expr), Expr::Case { default, .. }
            if default.is_none_or(|default| matches!(self.core.expr(default), Expr::Fail(_))));
        only_subject.then(|| Word::selection(tag(alt.con), index))
    }

    fn bind_group(&mut self, bindings: &[(LocalId, ExprId)]) {
        let regs: Vec<Reg> = bindings.iter().map(|_| self.builder().fresh()).collect();
        bindings.iter().zip(&regs).for_each(|(&(local, _), reg)| self.bind(local, reg.word()));
        let is_lambda = |expr| matches!(self.core.expr(expr), Expr::Lam { .. });
        let lambdas: Vec<bool> = bindings.iter().map(|binding| is_lambda(binding.1)).collect();
        regs.iter().zip(&lambdas).filter(|pair| *pair.1).for_each(|(&reg, _)| _ = self.value_in(reg));
        // The fields of a constructor may be thunks that mention the group, so they are part of the knot.
        let before = self.builder().pending_ops();
        let layouts: Vec<_> = bindings.iter().map(|&(local, expr)| self.layout(expr, Some(local))).collect();
        let mut allocs = self.builder().take_allocs(before);
        for (&dst, (header, parts)) in regs.iter().zip(layouts) {
            allocs.push(Alloc { dst, header, parts: parts.into_iter().map(Operand::from).collect() });
        }
        self.builder().push(Op::Knot(allocs.into()));
    }

    /// An expression, evaluated.
    fn force(&mut self, expr: ExprId) -> Word {
        let span = self.core.span(expr);
        match self.core.expr(expr) {
            Expr::Prim(Prim::Later, operands) => {
                let args = [0, 1].map(|index| with_stack(|| self.delay_or_age(operands[index])));
                let reg = self.builder().prim(Prim::Later, args, span);
                self.value_in(reg)
            }
            Expr::Prim(Prim::Try | Prim::Index, _) => self.force_towards(expr, &[]),
            Expr::Prim(prim, operands) if prim.is_effect() => self.effect(*prim, operands, span),
            Expr::Prim(prim, operands) if prim.structural().is_none() => {
                if *prim == Prim::Dynamic {
                    self.note_dynamic();
                }
                let args = self.force_operands(operands);
                let reg = self.builder().prim(*prim, args, span);
                self.value_in(reg)
            }
            other if other.is_immediate() => {
                let word = self.delay(expr);
                if self.is_value(word) {
                    return word;
                }
                // A register is evaluated in place, so that the thunk can die and later uses need no test.
                let result = word.as_placeholder().map_or_else(|| self.builder().fresh(), Reg);
                let block = self.block(Role::Then, span);
                self.builder().end(Exit::Eval { value: word.into(), then: Some(block) });
                self.builder().start(block, Some(result));
                self.function().forced.push(result);
                self.value_in(result)
            }
            _ => self.force_towards(expr, &[]),
        }
    }

    fn note_dynamic(&self) {
        self.functions.iter().for_each(|function| function.entry.hides.set(true));
    }

    fn force_towards(&mut self, expr: ExprId, shortcuts: &[(Tag, BlockRef)]) -> Word {
        let result = self.builder().fresh();
        let block = self.block(Role::Then, self.core.span(expr));
        self.lower(expr, Sink::Then { block, result, shortcuts });
        self.builder().start(block, Some(result));
        self.value_in(result)
    }

    fn force_operands(&mut self, operands: &[ExprId]) -> [Word; 2] {
        let first = with_stack(|| self.force(operands[0]));
        [first, operands.get(1).map_or(first, |&second| with_stack(|| self.force(second)))]
    }

    /// Lowers one of several paths: what it evaluates is not evaluated on the others.
    fn path(&mut self, expr: ExprId, sink: Sink) {
        let mark = self.function().forced.len();
        self.lower(expr, sink);
        let Function { evaluated, forced, .. } = self.function();
        forced.drain(mark..).for_each(|reg| evaluated[reg.index()] = false);
    }

    fn deliver(&mut self, value: Word, sink: Sink) {
        let Sink::Then { block, result, shortcuts } = sink else {
            return self.builder().end(Exit::Return(value.into()));
        };
        let arm = shortcuts.iter().find(|shortcut| value.as_nullary() == Some(shortcut.0));
        self.builder().push(Op::Move { dst: result, value: value.into() });
        self.builder().end(Exit::Goto(arm.map_or(block, |shortcut| shortcut.1)));
    }

    /// Ends the current block, and any that it starts.
    fn lower(&mut self, expr: ExprId, sink: Sink) {
        let (span, then) = (self.core.span(expr), sink.then());
        with_stack(|| match self.core.expr(expr) {
            Expr::App(callee, args) => {
                let callee = self.force(*callee).into();
                let args = self.arguments(args);
                self.builder().end(Exit::Call { callee, args, then, span });
            }
            Expr::Prim(prim, operands) if prim.structural().is_some() => {
                let args = self.force_operands(operands).map(Operand::from);
                self.builder().end(Exit::Compare { prim: *prim, args, then, span });
            }
            Expr::Prim(Prim::Try, operands) => self.attempt(operands[0], then),
            Expr::Prim(Prim::Index, operands) => {
                let value = self.access(Access::Index, operands, span).into();
                self.builder().end(Exit::Eval { value, then });
            }
            Expr::Prim(..) => {
                let value = self.force(expr);
                self.deliver(value, sink);
            }
            Expr::Let(local, bound, body) => {
                let is_early = self.runtime.program.strictness.turn(*bound).is_some();
                let word = if is_early { self.force(*bound) } else { self.delay_or_age(*bound) };
                self.name(*local, *bound, word);
                self.lower(*body, sink);
            }
            Expr::LetRec(bindings, body) => {
                self.bind_group(bindings);
                self.lower(*body, sink);
            }
            Expr::Case { subject, binder, alts, default } => self.case(*subject, *binder, alts, *default, span, sink),
            Expr::Join { label, target, body } => {
                let block = self.block(Role::Inner, span);
                self.labels.insert(*label, block);
                self.path(*body, sink);
                self.builder().start(block, None);
                self.path(*target, sink);
            }
            Expr::Jump(label) => {
                let target = self.labels[label];
                self.builder().end(Exit::Goto(target));
            }
            Expr::Fail(message) => self.builder().end(Exit::Fail { message: message.clone(), span }),
            _ => match self.delay(expr) {
                value if self.is_value(value) => self.deliver(value, sink),
                thunk => self.builder().end(Exit::Eval { value: thunk.into(), then }),
            },
        })
    }

    fn case(
        &mut self,
        subject: ExprId,
        binder: LocalId,
        alts: &[Alt],
        default: Option<ExprId>,
        span: Span,
        sink: Sink,
    ) {
        let blocks: Vec<_> = alts.iter().map(|alt| (tag(alt.con), self.block(Role::Inner, span))).collect();
        let value = match self.core.expr(subject) {
            Expr::Case { .. } | Expr::Join { .. } => self.force_towards(subject, &blocks),
            _ => self.force(subject),
        };
        self.name(binder, subject, value);
        if let ([], Some(body)) = (alts, default) {
            return self.lower(body, sink);
        }
        let arms = alts.iter().zip(&blocks).map(|(alt, &(tag, block))| {
            let fields = alt.fields.iter().enumerate().map(|(index, &field)| {
                let reg = self.builder().fresh();
                self.bind(field, reg.word());
                (alt.skipped + index, reg)
            });
            Arm { tag, fields: fields.collect(), block }
        });
        let arms = arms.collect();
        let otherwise = default.map(|body| (body, self.block(Role::Inner, span)));
        self.builder().end(Exit::Switch { subject: value.into(), arms, default: otherwise.map(|pair| pair.1), span });
        for (body, block) in alts.iter().zip(blocks).map(|(alt, (_, block))| (alt.body, block)).chain(otherwise) {
            self.builder().start(block, None);
            self.path(body, sink);
        }
    }
}
