//! From blocks and heap constants to a tree, one step of the machine for one term. It changes nothing.

use super::graph::{Boundary, Graph, Node, Placement};
use super::hints::Hints;
use super::names::spelling;
use super::term::{Alternative, Binding, Term, TermId, Tree, VarId};
use crate::code::{Access, Alloc, BlockRef, Exit, Op, Operand, Reg};
use crate::gc::{Array, Element, Header, Kind, Word};
use crate::lang::core::{ConId, GlobalId, Span};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::machine::Machine;
use hashbrown::HashMap;
use std::rc::Rc;

const UNEVALUATED: Term = Term::Gap("_");
const HOLE: Term = Term::Gap("?");
const ARRAY_OF: &str = "Lsm.Primitive.arrayOf";
const OMITTED: Term = Term::Gap("...");

/// What each register holds: a term with no children.
type Registers = HashMap<Reg, Term>;

/// What an operation puts around the rest of its block.
enum Step {
    Let(Vec<Binding>),
    Force(VarId, TermId),
}

struct Reader<'m> {
    machine: &'m Machine,
    boundary: &'m Boundary,
    graph: &'m Graph,
    hints: Hints<'m>,
    globals: HashMap<Word, Rc<str>>,
    tree: Tree,
    variables: HashMap<Node, VarId>,
    /// The variables that stand for a function of the library with its hidden first parameter.
    site_takers: HashMap<VarId, Rc<str>>,
    /// The top-level definitions that are named but not yet read, each with the place that named it.
    unread: Vec<(VarId, Node, Span)>,
    /// The latest place in the user's source.
    place: Span,
    /// Where a thunk is allocated while it is being evaluated, which no term can express.
    open_thunk: Option<Span>,
}

/// Gives the tree, and the place of code that it could not express, if there is any.
pub fn read(machine: &Machine, root: Word, boundary: &Boundary) -> (Tree, Option<Span>) {
    let name = |global: GlobalId| machine.runtime.program.core.globals[global.index()].name.clone();
    let mut globals: Vec<_> = machine.runtime.linked_globals().collect();
    globals.sort_by_key(|global| std::cmp::Reverse(global.0));
    let mut reader = Reader {
        machine,
        boundary,
        graph: &Graph::new(root, boundary),
        hints: Hints::new(&machine.runtime.program),
        globals: globals.into_iter().map(|(global, word)| (word.resolved(), name(global))).collect(),
        tree: Tree::default(),
        variables: HashMap::new(),
        site_takers: HashMap::new(),
        unread: Vec::new(),
        place: Span::default(),
        open_thunk: None,
    };
    let var = reader.tree.fresh(reader.globals.get(&root).cloned());
    reader.variables.insert(Node::Constant(root), var);
    reader.unread.push((var, Node::Constant(root), Span::default()));
    while let Some((var, node, place)) = reader.unread.pop() {
        reader.place = place;
        let body = match node {
            Node::Code(block) => reader.function(block, true),
            Node::Constant(word) => reader.constant_body(word),
        };
        reader.tree.definitions.push((var, body));
    }
    (reader.tree, reader.open_thunk)
}

fn evaluated(term: Term) -> Term {
    if let Term::Lazy(var) = term { Term::Value(var) } else { term }
}

/// Whether a block raises an error before it evaluates anything, itself or by the source block that it runs.
fn fails_at_once(block: BlockRef) -> bool {
    let Some(body) = block.body() else { return false };
    match (body.ops.iter().find(|op| op.allocs().is_empty()), &body.exit) {
        (Some(op), _) => matches!(op, Op::Prim { prim: Prim::Error, .. }),
        (None, Exit::Invoke { block, .. }) => !block.is_specialized() && fails_at_once(*block),
        _ => false,
    }
}

impl Reader<'_> {
    fn add(&mut self, term: Term) -> TermId {
        self.tree.add(term, self.place)
    }

    fn add_all(&mut self, terms: Vec<Term>) -> Vec<TermId> {
        terms.into_iter().map(|term| self.add(term)).collect()
    }

    fn apply(&mut self, function: Term, args: Vec<Term>) -> TermId {
        let call = Term::Apply(self.add(function), self.add_all(args));
        self.add(call)
    }

    fn call(&mut self, callee: Term, mut args: Vec<Term>) -> TermId {
        let Some(name) = callee.variable().and_then(|var| self.site_takers.get(&var)).cloned() else {
            return self.apply(callee, args);
        };
        args.remove(0);
        if &*name == spelling(Prim::Error).name && args.len() == 1 {
            let message = self.add_all(args);
            return self.add(Term::Prim(Prim::Error, message));
        }
        self.apply(Term::Outside(name), args)
    }

    fn visit(&mut self, span: Span) {
        if self.machine.runtime.is_user_source(span) {
            self.place = span;
        }
    }

    /// The name that the user gave to the expression at this place.
    fn hint(&self, span: Span) -> Option<Rc<str>> {
        self.hints.value(span).filter(|_| self.machine.runtime.is_user_source(span))
    }

    fn top_level(&mut self, node: Node, name: Option<Rc<str>>) -> VarId {
        *self.variables.entry(node).or_insert_with(|| {
            let var = self.tree.fresh(name);
            self.unread.push((var, node, self.place));
            var
        })
    }

    fn immediate(word: Word) -> Option<Term> {
        let number = || word.as_integer().map(Term::Integer).or(word.as_double().map(Term::Double));
        let nullary = || word.as_nullary().map(|tag| Term::Con(ConId(tag.0), Vec::new()));
        word.as_char().map(Term::Char).or_else(nullary).or_else(number)
    }

    fn constant(&mut self, word: Word) -> Term {
        let word = word.resolved();
        if let Some(term) = Self::immediate(word) {
            return term;
        }
        match self.boundary.outside.get(&word) {
            Some(outsider) if !outsider.takes_site => return Term::Outside(outsider.name.clone()),
            None if !self.graph.constants.contains(&word) => return self.unseen(word),
            _ => {}
        }
        let origin = BlockRef::of(word.header()).filter(|_| word.is_closure()).map(|code| code.origin.name.clone());
        let name = self.globals.get(&word).cloned().or(origin).unwrap_or_else(|| "constant".into());
        let var = self.top_level(Node::Constant(word), Some(name));
        self.site_takers.extend(self.boundary.outside.get(&word).map(|outsider| (var, outsider.name.clone())));
        if word.is_lazy() { Term::Lazy(var) } else { Term::Value(var) }
    }

    fn unseen(&self, word: Word) -> Term {
        match word.is_lazy() {
            true if self.boundary.enters_thunks => Term::Fail("this value depends on itself".into()),
            true => UNEVALUATED,
            false => OMITTED,
        }
    }

    fn constant_body(&mut self, word: Word) -> TermId {
        if let Some(outsider) = self.boundary.outside.get(&word) {
            let function = self.add(Term::Outside(outsider.name.clone()));
            let site = self.tree.fresh(None);
            return self.add(Term::Lambda(vec![site], function));
        }
        if let Some(term) = Self::immediate(word) {
            return self.add(term);
        }
        if !self.graph.constants.contains(&word) {
            return self.add(self.unseen(word));
        }
        if let Some(array) = word.as_array() {
            return self.array(array);
        }
        let parts = word.parts().map(|part| self.constant(part)).collect();
        self.object(word.header(), parts)
    }

    /// A copy of an array as it is now.
    fn array(&mut self, array: Array) -> TermId {
        let mut list = self.add(Term::Con(ConId::NIL, Vec::new()));
        for position in (0..array.length().min(self.boundary.max_nodes)).rev() {
            let element = match array.element(position) {
                Element::Word(word) => self.constant(word),
                Element::Double(double) => Term::Double(double),
            };
            let cell = vec![self.add(element), list];
            list = self.add(Term::Con(ConId::CONS, cell));
        }
        let [function, storage] = [Term::Outside(ARRAY_OF.into()), Term::Integer((array.storage() as u8).into())];
        let call = Term::Apply(self.add(function), vec![self.add(storage), list]);
        self.add(call)
    }

    fn operand(&mut self, registers: &Registers, operand: &Operand) -> Term {
        match operand.reg() {
            Some(reg) => registers[&reg].clone(),
            None => self.constant(operand.word()),
        }
    }

    fn operands(&mut self, registers: &Registers, operands: &[Operand]) -> Vec<Term> {
        operands.iter().map(|operand| self.operand(registers, operand)).collect()
    }

    fn params(&mut self, block: BlockRef, count: usize) -> Vec<VarId> {
        let name = |index| (index < block.arity()).then(|| self.hints.param(&block.origin, block.arity(), index));
        (0..count).map(|index| self.tree.fresh(name(index).flatten())).collect()
    }

    /// A constructor, closure or thunk.
    fn object(&mut self, header: Header, parts: Vec<Term>) -> TermId {
        let Some(code) = BlockRef::of(header) else {
            if header.is_array() {
                let elements = self.add_all(parts);
                return self.add(Term::Prim(Prim::Cell, elements));
            }
            if header.kind() != Kind::Con {
                self.open_thunk = Some(self.place);
                return self.add(UNEVALUATED);
            }
            let fields = self.add_all(parts);
            return self.add(Term::Con(ConId(header.payload() as u32), fields));
        };
        let outer = self.place;
        self.visit(code.span);
        let params = self.params(code, code.arity());
        let body = self.enter(code, params.iter().copied().map(Term::Lazy).chain(parts).collect());
        let object = if params.is_empty() { body } else { self.add(Term::Lambda(params, body)) };
        self.place = outer;
        object
    }

    /// A block as a function of all its parameters.
    fn function(&mut self, block: BlockRef, is_top_level: bool) -> TermId {
        if is_top_level {
            self.visit(block.span);
        }
        let params = self.params(block, block.params().len());
        let body = self.body(block, params.iter().copied().map(Term::Lazy).collect());
        self.add(Term::Lambda(params, body))
    }

    fn declare_join(&mut self, block: BlockRef) -> VarId {
        let is_loop = self.graph.placements[&block] != Placement::Join { is_loop: false };
        let var = self.tree.fresh(Some(if is_loop { "loop" } else { "next" }.into()));
        self.tree.variables[var.index()].is_join = true;
        self.variables.insert(Node::Code(block), var);
        var
    }

    /// Runs a block on these arguments.
    fn enter(&mut self, block: BlockRef, args: Vec<Term>) -> TermId {
        let block = self.boundary.code(block);
        if let Some(&function) = self.variables.get(&Node::Code(block)) {
            return self.apply(Term::Value(function), args);
        }
        match self.graph.placements.get(&block) {
            None => self.add(OMITTED),
            Some(Placement::Inline) => self.body(block, args),
            Some(Placement::NestedLoop) => {
                let binding = (self.declare_join(block), self.function(block, false));
                let call = self.enter(block, args);
                self.add(Term::Let(vec![binding], call))
            }
            Some(Placement::TopLevel | Placement::Join { .. }) => {
                let function = self.top_level(Node::Code(block), Some(block.origin.name.clone()));
                self.apply(Term::Value(function), args)
            }
        }
    }

    fn jump(&mut self, block: BlockRef, registers: &Registers) -> TermId {
        self.enter(block, block.params().iter().map(|reg| registers[reg].clone()).collect())
    }

    fn body(&mut self, block: BlockRef, args: Vec<Term>) -> TermId {
        let Some(body) = block.body() else { return self.add(HOLE) };
        let outer = self.place;
        let mut registers: Registers = block.params().iter().copied().zip(args).collect();
        let term = with_stack(|| {
            let mut steps = Vec::new();
            body.ops.iter().for_each(|op| steps.extend(self.op(op, &mut registers)));
            if let Some(joins) = self.graph.joins.get(&block) {
                let vars: Vec<_> = joins.blocks.iter().map(|&join| self.declare_join(join)).collect();
                let bodies = joins.blocks.iter().map(|&join| self.function(join, false));
                let bindings: Vec<Binding> = vars.into_iter().zip(bodies).collect();
                let size = if joins.is_tangled { bindings.len() } else { 1 };
                steps.extend(bindings.chunks(size).map(|group| Step::Let(group.to_vec())));
            }
            let last = match (self.boundary.sure_arm(block), body.exit.then()) {
                (Some(arm), _) => self.jump(arm, &registers),
                (_, Some(then)) if self.forces_message(&body.exit, then) => {
                    registers.insert(then.params()[0], Term::Con(ConId::UNIT, Vec::new()));
                    self.jump(then, &registers)
                }
                _ => self.exit(block, &body.exit, registers),
            };
            steps.into_iter().rfold(last, |rest, step| match step {
                Step::Let(bindings) => self.add(Term::Let(bindings, rest)),
                Step::Force(var, value) => self.force(var, value, rest),
            })
        });
        self.place = outer;
        term
    }

    /// Whether an exit is the part of `error` that evaluates the message, which the printed `error` does again.
    fn forces_message(&self, exit: &Exit, then: BlockRef) -> bool {
        matches!(exit, Exit::Invoke { block, .. }
            if &*block.origin.name == "forceElements" && !self.machine.runtime.is_user_source(block.origin.span))
            && fails_at_once(then)
    }

    fn force(&mut self, var: VarId, value: TermId, rest: TermId) -> TermId {
        if self.tree[value].is_failure() { value } else { self.add(Term::Force(var, value, rest)) }
    }

    fn primitive(&mut self, prim: Prim, args: &[Operand; 2], span: Span, registers: &Registers) -> TermId {
        self.visit(span);
        let args = if prim == Prim::Error { &args[1..] } else { &args[..prim.arity()] };
        let args: Vec<_> = self.operands(registers, args).into_iter().map(evaluated).collect();
        let operands = self.add_all(args.clone());
        if !matches!(prim, Prim::Max | Prim::Min) {
            return self.add(Term::Prim(prim, operands));
        }
        // It is shown as the test that it was, which every target has.
        let verdicts = if prim == Prim::Max { [ConId::FALSE, ConId::TRUE] } else { [ConId::TRUE, ConId::FALSE] };
        let arm = |(con, body)| Alternative { con: Some(con), fields: Vec::new(), body };
        let (test, bodies) = (self.add(Term::Prim(Prim::Le, operands)), self.add_all(args));
        self.add(Term::Case(test, verdicts.into_iter().zip(bodies).map(arm).collect()))
    }

    fn op(&mut self, op: &Op, registers: &mut Registers) -> Option<Step> {
        match op {
            Op::Access { dst, access, storage, args, .. } => {
                let (prim, used): (_, &[usize]) = match access {
                    Access::New => (Prim::New, &[0, 2]),
                    Access::Load => (Prim::Load, &[0, 1]),
                    Access::Index => (Prim::Index, &[0, 1]),
                    Access::Store => (Prim::Store, &[0, 1, 2]),
                };
                let operands = used.iter().map(|&at| self.operand(registers, &args[at]));
                let args = std::iter::once(Term::Integer((*storage as u8).into())).chain(operands).collect();
                let (args, var) = (self.add_all(args), self.tree.fresh(None));
                registers.insert(*dst, Term::Value(var));
                Some(Step::Force(var, self.add(Term::Prim(prim, args))))
            }
            Op::Alloc(_) | Op::Knot(_) => Some(self.allocate(op.allocs(), matches!(op, Op::Knot(_)), registers)),
            Op::Prim { dst, prim, args, span, .. } => {
                let value = self.primitive(*prim, args, *span, registers);
                let var = self.tree.fresh(self.hint(*span));
                registers.insert(*dst, Term::Value(var));
                Some(Step::Force(var, value))
            }
            Op::Move { dst, value } => {
                let value = self.operand(registers, value);
                registers.insert(*dst, value);
                None
            }
            Op::Update { .. } => {
                self.open_thunk = Some(self.place);
                None
            }
        }
    }

    fn allocate(&mut self, allocs: &[Alloc], is_knot: bool, registers: &mut Registers) -> Step {
        let name = |alloc: &Alloc| self.hints.value(BlockRef::of(alloc.header)?.span);
        let vars: Vec<VarId> = allocs.iter().map(|alloc| self.tree.fresh(name(alloc))).collect();
        let made = allocs.iter().zip(&vars).map(|(alloc, &var)| {
            (alloc.dst, if alloc.header.pointer_tag() == Word::THUNK_TAG { Term::Lazy(var) } else { Term::Value(var) })
        });
        if is_knot {
            registers.extend(made.clone());
        }
        let objects = allocs.iter().map(|alloc| {
            let parts = self.operands(registers, &alloc.parts);
            self.object(alloc.header, parts)
        });
        let bindings = vars.iter().copied().zip(objects).collect();
        registers.extend(made);
        Step::Let(bindings)
    }

    fn exit(&mut self, block: BlockRef, exit: &Exit, mut registers: Registers) -> TermId {
        let value = match exit {
            Exit::Return(value) => {
                let value = evaluated(self.operand(&registers, value));
                self.add(value)
            }
            Exit::Eval { value, .. } => {
                let value = self.operand(&registers, value);
                self.add(value)
            }
            Exit::Call { callee, args, span, .. } => {
                self.visit(*span);
                let (callee, args) = (self.operand(&registers, callee), self.operands(&registers, args));
                self.call(evaluated(callee), args)
            }
            Exit::Invoke { block, args, .. } => {
                let args = self.operands(&registers, args);
                self.enter(*block, args)
            }
            Exit::Goto(block) => self.jump(*block, &registers),
            Exit::Match { miss, .. } => self.jump(miss.get(), &registers),
            Exit::Compare { prim, args, span, .. } => self.primitive(*prim, args, *span, &registers),
            Exit::Switch { subject, arms, default, span } => {
                self.visit(*span);
                let subject = evaluated(self.operand(&registers, subject));
                let mut alts = Vec::new();
                let takes = |arm| self.boundary.takes(block, Some(arm));
                for arm in arms.iter().filter(|arm| takes(arm.block)) {
                    let con = ConId(arm.tag.0);
                    let arity = self.machine.runtime.program.core.constructors[con.index()].arity;
                    let fields: Vec<_> =
                        (0..arity).map(|at| self.tree.fresh(self.hints.field(*span, con, at))).collect();
                    let mut registers = registers.clone();
                    registers.extend(arm.fields.iter().map(|&(index, reg)| (reg, Term::Lazy(fields[index]))));
                    alts.push(Alternative { con: Some(con), fields, body: self.jump(arm.block, &registers) });
                }
                let otherwise = default.filter(|&arm| takes(arm)).map(|block| self.jump(block, &registers));
                alts.extend(otherwise.map(|body| Alternative { con: None, fields: Vec::new(), body }));
                let subject = self.add(subject);
                self.add(Term::Case(subject, alts))
            }
            Exit::Fail { message, span } => {
                self.visit(*span);
                self.add(Term::Fail(message.clone()))
            }
        };
        let Some(then) = exit.then().filter(|&then| self.boundary.takes(block, Some(then))) else { return value };
        let var = self.tree.fresh(self.hint(then.span));
        let result = match &self.tree[value] {
            Term::Lazy(forced) | Term::Value(forced) => Term::Value(*forced),
            atom if atom.is_value() && atom.children().is_empty() => atom.clone(),
            _ => Term::Value(var),
        };
        result.variable().into_iter().for_each(|named| self.tree.suggest(named, self.hint(then.span)));
        registers.insert(then.params()[0], result);
        let rest = self.jump(then, &registers);
        self.force(var, value, rest)
    }
}
