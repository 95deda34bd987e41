//! From the translator's functions, which are in Cranelift's form, to one generation of machine code.

mod cranelift;
mod stubs;
mod x64;

use super::abi::{Context, REGISTER_ARGUMENTS, Server};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, ExtFuncData, ExternalName, FuncRef, Function, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use region::page;
use std::fs::File;
use std::io::Write;
use std::mem::offset_of;

pub use stubs::Stubs;

pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// What makes the machine code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    X64,
    Cranelift,
}

impl Kind {
    /// The quickest for this processor, unless the portable one is asked for.
    pub fn choose(is_portable: bool) -> Option<Kind> {
        if x64::is_supported() && !is_portable {
            return Some(Kind::X64);
        }
        cfg!(any(target_arch = "x86_64", target_arch = "aarch64")).then_some(Kind::Cranelift)
    }

    /// How many times as long as the quickest it takes to compile.
    pub fn slowness(self) -> u32 {
        match self {
            Kind::X64 => 1,
            Kind::Cranelift => 5,
        }
    }
}

enum Generator {
    X64(x64::Generator),
    Cranelift(Box<cranelift::Generator>),
}

pub struct Backend {
    generator: Generator,
    isa: OwnedTargetIsa,
    compiler: cranelift_codegen::Context,
    perf_map: Option<File>,
    pub stubs: Stubs,
    pub bytes: usize,
}

pub fn words(convention: CallConv, params: usize, returns: usize) -> Signature {
    let word = AbiParam::new(I64);
    Signature { params: vec![word; params], returns: vec![word; returns], call_conv: convention }
}

/// All arguments are in registers, so a caller may pass more or fewer than its callee declares.
pub fn signature(arguments: usize) -> Signature {
    words(CallConv::Tail, 2 + arguments.min(REGISTER_ARGUMENTS), 2)
}

/// Starts a function, and gives its parameters.
pub fn begin(function: &mut Function) -> (FuncCursor<'_>, Vec<Value>) {
    let entry = function.dfg.make_block();
    function.layout.append_block(entry);
    let count = function.signature.params.len();
    let params = (0..count).map(|_| function.dfg.append_block_param(entry, I64)).collect();
    (FuncCursor::new(function).at_bottom(entry), params)
}

pub fn word_offset(index: usize) -> i32 {
    (offset_of!(Context, words) + 8 * index) as i32
}

impl Backend {
    /// One with this much `room` for code. Gives none on a system that refuses executable memory.
    pub fn new(kind: Kind, room: usize, context: &Context, server: Server, perf_map: bool) -> Option<Backend> {
        let (isa, context) = (cranelift::host()?, std::ptr::from_ref(context) as i64);
        let open = || File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
        let mut backend = Backend {
            generator: match kind {
                Kind::X64 => Generator::X64(x64::Generator::new(context, room)?),
                Kind::Cranelift => Generator::Cranelift(Box::new(cranelift::Generator::new(isa.clone()))),
            },
            compiler: cranelift_codegen::Context::new(),
            perf_map: perf_map
                .then(open)
                .and_then(|file| file.inspect_err(|why| tracing::warn!(%why, "no perf map")).ok()),
            stubs: Stubs::unwritten(isa.default_call_conv()),
            isa,
            bytes: 0,
        };
        backend.write_stubs(context, server).map(|()| backend)
    }

    /// Compiles what `write` puts in a function, which may call itself. `write` says whether it succeeded.
    pub fn define(
        &mut self,
        name: impl FnOnce() -> String,
        signature: Signature,
        write: impl FnOnce(&mut Function, FuncRef) -> bool,
    ) -> Option<usize> {
        self.compiler.clear();
        let function = &mut self.compiler.func;
        let itself = match &mut self.generator {
            Generator::X64(_) => {
                let (name, signature) =
                    (ExternalName::testcase("itself"), function.import_signature(signature.clone()));
                function.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
            }
            Generator::Cranelift(generator) => generator.declare(function, &signature)?,
        };
        function.signature = signature;
        write(function, itself).then_some(())?;
        tracing::trace!("{function}");
        if cfg!(debug_assertions) {
            self.compiler.verify(&*self.isa).expect("the translator writes sound functions");
        }
        let (outcome, grain) = match &mut self.generator {
            Generator::X64(generator) => (generator.compile(&self.compiler.func), 1),
            // It makes each function executable by itself, so each takes whole pages.
            Generator::Cranelift(generator) => (generator.compile(&mut self.compiler), page::size()),
        };
        let code =
            outcome.inspect_err(|why| tracing::warn!("cannot make machine code, so interpreting: {why}")).ok()?;
        if let Some(map) = &mut self.perf_map {
            let _ = map.write_all(format!("{:x} {:x} {}#{}\n", code.start, code.len(), name(), self.bytes).as_bytes());
        }
        self.bytes += code.len().next_multiple_of(grain);
        Some(code.start)
    }
}
