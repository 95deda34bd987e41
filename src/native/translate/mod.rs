//! Translates the blocks that an entry leads to into one Cranelift function.
//!
//! It runs the blocks on symbolic values, along every path that the interpreter has taken. A [`State`] holds what is
//! known of each register, and the frames of calls that were inlined. Paths meet at *labels*, of which a block has
//! one for each combination of types that reaches it, up to a limit.

mod aging;
mod apply;
mod arithmetic;
mod arrays;
mod calls;
mod choice;
mod compare;
mod doubles;
mod eager;
mod exits;
mod facts;
mod flow;
mod guards;
mod heap;
mod laps;
mod like_arms;
mod lookup;
mod perfect_hash;
mod plans;
mod printing;
mod probes;
mod results;
mod shared_arms;
mod state;
mod switch;
mod wide;

use super::Surroundings;
use super::Table;
use super::abi::{Code, Context, Convention, Entry, MAX_WORDS, REGISTER_ARGUMENTS, Service, Type};
use super::backend::{self, Stubs, TRUSTED};
use crate::code::{Block, BlockRef, Role};
use crate::gc::Word;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, BlockArg, FuncRef, Function, InstBuilder, MemFlagsData, SigRef, Value};
use hashbrown::HashMap;
use state::{Frame, FrameKind, State, Val};
use std::mem::offset_of;

pub struct Job<'j> {
    pub entry: &'j Entry,
    pub surroundings: Surroundings<'j>,
    pub table: &'j mut Table,
    pub context: &'j Context,
    pub stubs: Stubs,
    pub probes: super::Probes,
    /// Whether blocks that have never run are compiled too.
    pub thorough: bool,
    /// Whether it will not be compiled again, and so must not guess.
    pub last: bool,
    /// Whether compiling has taken so long already that copies of code must be few.
    pub frugal: bool,
}

struct Translator<'j, 'f> {
    job: Job<'j>,
    at: FuncCursor<'f>,
    itself: FuncRef,
    signatures: [Option<SigRef>; REGISTER_ARGUMENTS + 1],
    code: Code,
    graph: flow::Graph,
    exits: exits::Exits,
    thunks: eager::Thunks,
    virtuals: results::Virtuals,
    rests: shared_arms::Rests,
    /// The bounds that integers have from how they were computed.
    ranges: HashMap<Value, facts::Range>,
    /// The blocks and operations translated so far.
    size: u32,
    /// Those at the starts of the arms of tables, which are counted apart, and how many more the present arm may have.
    tabled: u32,
    arm_room: u32,
    frames_under_arm: usize,
    makes_calls: bool,
    has_met_seam: bool,
    /// Set when something has more values than a call can pass.
    overflowed: bool,
}

impl Job<'_> {
    /// Gives what the code points at, and its size in operations.
    pub fn translate(self, function: &mut Function, itself: FuncRef) -> Option<(Code, u32)> {
        let block = self.entry.block;
        if !flow::is_translatable(block) || block.params().len() > MAX_WORDS {
            return None;
        }
        let (at, params) = backend::begin(function);
        let mut translator = Translator {
            job: self,
            at,
            itself,
            signatures: Default::default(),
            code: Code::default(),
            graph: flow::Graph::default(),
            exits: exits::Exits::default(),
            thunks: eager::Thunks::default(),
            virtuals: results::Virtuals::default(),
            rests: shared_arms::Rests::default(),
            ranges: HashMap::new(),
            size: 0,
            tabled: 0,
            arm_room: 0,
            frames_under_arm: 0,
            makes_calls: false,
            has_met_seam: false,
            overflowed: false,
        };
        translator.function(&params);
        translator.code.sorts_known = translator.code.sorts_seen();
        (!translator.overflowed).then_some((translator.code, translator.size + translator.tabled))
    }
}

impl Translator<'_, '_> {
    fn function(&mut self, params: &[Value]) {
        let (entry, block) = (self.job.entry, self.job.entry.block);
        let (fuel, subject) = (params[0], params[1]);
        let (checks, start, decline) = (self.here(), self.new_block(), self.cold_block());
        let service = match (&entry.convention, block.role) {
            (Convention::Version(_), _) => Service::Enter,
            (Convention::Object, Role::Function { .. }) => Service::Apply,
            (Convention::Object, _) => Service::Force,
        };

        self.switch_to(start);
        let mut state = State::new(fuel);
        let values = match service {
            Service::Enter => self.arguments(&params[2..], entry.types()),
            Service::Apply => {
                self.count_call(subject, block, decline);
                let mut values = self.arguments(&params[2..], &vec![Type::Any; block.arity()]);
                values.extend(self.captures(subject, block));
                values
            }
            _ => {
                let captures = self.captures(subject, block);
                let blackhole = self.int(block.blackhole.bits() as i64);
                self.at.ins().store(TRUSTED, blackhole, subject, 0);
                let saved = vec![Val::Word(subject, Type::Any)];
                state.frames.push(Frame { block: self.job.surroundings.stubs.update, saved, kind: FrameKind::Update });
                captures
            }
        };
        state.bind(block, values);
        self.jump(state, block);
        self.translate_labels();

        self.switch_to(checks);
        // Thunks that force each other without end fill the heap or the stack, so they need not test the fuel.
        if service != Service::Force {
            let fueled = self.compare_with(IntCC::SignedGreaterThanOrEqual, fuel, 0);
            self.require(fueled, decline);
        }
        if self.makes_calls {
            let (position, limit) =
                (self.at.ins().get_stack_pointer(I64), self.context(offset_of!(Context, stack_limit)));
            let shallow = self.at.ins().icmp(IntCC::UnsignedGreaterThan, position, limit);
            self.require(shallow, decline);
        }
        self.at.ins().jump(start, &[]);

        self.switch_to(decline);
        let mut params = params.to_vec();
        match service {
            Service::Apply => self.set_context(offset_of!(Context, count), block.arity() as i64),
            Service::Enter => params[1] = self.int(std::ptr::from_ref(entry) as i64),
            _ => {}
        }
        let (target, signature) = (self.service(service), self.signature(params.len() - 2));
        self.at.ins().return_call_indirect(signature, target, &params);
    }

    fn arguments(&mut self, in_registers: &[Value], types: &[Type]) -> Vec<Val> {
        let mut argument = |index: usize, held: Type| {
            let bits = in_registers.get(index).copied();
            let bits = bits.unwrap_or_else(|| self.context(backend::word_offset(index) as usize));
            match held {
                Type::Double => Val::Double(self.at.ins().bitcast(F64, MemFlagsData::new(), bits), None),
                _ => Val::held_in(bits, held),
            }
        };
        types.iter().enumerate().map(|(index, &held)| argument(index, held)).collect()
    }

    /// Loads the captures of a closure or thunk of this code.
    fn captures(&mut self, object: Value, code: BlockRef) -> Vec<Val> {
        let (tag, first) = if code.arity() == 0 { (Word::THUNK_TAG, 0) } else { (Word::BOX_TAG, 1) };
        let count = code.params().len() - code.arity();
        (0..count).map(|index| Val::Word(self.slot(object, tag, first + index), Type::Any)).collect()
    }

    /// Counts a call of a closure of this code, unless that makes its review due.
    fn count_call(&mut self, closure: Value, code: BlockRef, due: ir::Block) {
        if code.patience.get() == i64::MAX {
            return;
        }
        let before = self.slot(closure, Word::BOX_TAG, 0);
        let after = self.at.ins().iadd_imm_s(before, 2);
        let calls = self.at.ins().sshr_imm_s(after, 1);
        let patience = self.load_at(code.address().0 + offset_of!(Block, patience));
        let patient = self.at.ins().icmp(IntCC::SignedLessThan, calls, patience);
        self.require(patient, due);
        self.at.ins().store(TRUSTED, after, closure, 8 - Word::BOX_TAG as i32);
    }

    fn here(&self) -> ir::Block {
        self.at.current_block().expect("the cursor is always in a block")
    }

    /// Of the blocks that one branch leads to, the likeliest should be made last.
    fn new_block(&mut self) -> ir::Block {
        let block = self.at.func.dfg.make_block();
        self.at.func.layout.append_block(block);
        block
    }

    fn cold_block(&mut self) -> ir::Block {
        let block = self.new_block();
        self.at.func.layout.set_cold(block);
        block
    }

    fn switch_to(&mut self, block: ir::Block) {
        self.at.goto_bottom(block);
    }

    fn add_param(&mut self, block: ir::Block, of: ir::Type) -> Value {
        self.at.func.dfg.append_block_param(block, of)
    }

    fn jump_with(&mut self, block: ir::Block, args: &[Value]) {
        let args: Vec<_> = args.iter().copied().map(BlockArg::Value).collect();
        self.at.ins().jump(block, &args);
    }

    /// Goes on if `condition` is not zero.
    fn require(&mut self, condition: Value, otherwise: ir::Block) {
        let next = self.new_block();
        self.at.ins().brif(condition, next, &[], otherwise, &[]);
        self.switch_to(next);
    }

    /// Goes on if `condition` is zero.
    fn forbid(&mut self, condition: Value, otherwise: ir::Block) {
        let next = self.new_block();
        self.at.ins().brif(condition, otherwise, &[], next, &[]);
        self.switch_to(next);
    }

    fn int(&mut self, value: i64) -> Value {
        self.at.ins().iconst(I64, value)
    }

    fn compare_with(&mut self, condition: IntCC, value: Value, constant: i64) -> Value {
        self.at.ins().icmp_imm_s(condition, value, constant)
    }

    fn load_at(&mut self, address: usize) -> Value {
        let address = self.int(address as i64);
        self.at.ins().load(I64, TRUSTED, address, 0)
    }

    fn context(&mut self, offset: usize) -> Value {
        self.load_at(std::ptr::from_ref(self.job.context) as usize + offset)
    }

    fn set_context(&mut self, offset: usize, value: i64) {
        let (context, value) = (self.int(std::ptr::from_ref(self.job.context) as i64), self.int(value));
        self.at.ins().store(TRUSTED, value, context, offset as i32);
    }

    fn service(&mut self, service: Service) -> Value {
        self.int(self.job.stubs.service(service) as i64)
    }

    fn signature(&mut self, arguments: usize) -> SigRef {
        let known = &mut self.signatures[arguments.min(REGISTER_ARGUMENTS)];
        *known.get_or_insert_with(|| self.at.func.import_signature(backend::signature(arguments)))
    }

    /// Puts the arguments that have no register in the context, and gives the others.
    fn pass<'a>(&mut self, args: &'a [Value]) -> &'a [Value] {
        self.overflowed |= args.len() > MAX_WORDS;
        if args.len() > REGISTER_ARGUMENTS {
            let context = self.int(std::ptr::from_ref(self.job.context) as i64);
            for (index, &arg) in args.iter().enumerate().skip(REGISTER_ARGUMENTS) {
                self.at.ins().store(TRUSTED, arg, context, backend::word_offset(index));
            }
        }
        &args[..args.len().min(REGISTER_ARGUMENTS)]
    }
}
