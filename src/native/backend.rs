//! Cranelift, the memory of one generation of machine code, and the stubs between that code and Rust.

use super::abi::{Context, REGISTER_ARGUMENTS, Server, Service};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, FuncRef, Function, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, ModuleError, default_libcall_names};
use region::page;
use std::fs::File;
use std::io::Write;
use std::mem::{ManuallyDrop, offset_of};

pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub struct Backend {
    module: ManuallyDrop<JITModule>,
    compiler: cranelift_codegen::Context,
    perf_map: Option<File>,
    pub stubs: Stubs,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub struct Stubs {
    /// `extern "C" fn(code, subject) -> result`
    pub trampoline: usize,
    services: [usize; Service::ALL.len()],
    /// The convention of `extern "C"`.
    pub host: CallConv,
}

impl Stubs {
    pub fn service(&self, service: Service) -> usize {
        self.services[service as usize]
    }
}

fn words(convention: CallConv, params: usize, returns: usize) -> Signature {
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

const HEAP_NEXT: i32 = offset_of!(Context, heap_next) as i32;
const FUEL: i32 = offset_of!(Context, fuel) as i32;

pub fn word_offset(index: usize) -> i32 {
    (offset_of!(Context, words) + 8 * index) as i32
}

impl Backend {
    /// Gives none on a platform that Cranelift lacks, or that refuses executable memory.
    pub fn new(context: &Context, server: Server, perf_map: bool) -> Option<Backend> {
        if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
            return None;
        }
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // The translator has done what pays already: Cranelift's optimizer would add time and gain nothing.
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", verify),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let host = isa.default_call_conv();
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let open = || File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
        let mut backend = Backend {
            compiler: module.make_context(),
            module: ManuallyDrop::new(module),
            perf_map: perf_map
                .then(open)
                .and_then(|file| file.inspect_err(|why| tracing::warn!(%why, "no perf map")).ok()),
            stubs: Stubs { trampoline: 0, services: [0; Service::ALL.len()], host },
            bytes: 0,
        };
        let context = std::ptr::from_ref(context) as i64;
        backend.stubs.trampoline = backend.trampoline(context)?;
        for service in Service::ALL {
            backend.stubs.services[service as usize] = backend.service(context, server, service)?;
        }
        Some(backend)
    }

    /// Compiles what `write` puts in a function, which may call itself. `write` says whether it succeeded.
    pub fn define(
        &mut self,
        name: impl FnOnce() -> String,
        signature: Signature,
        write: impl FnOnce(&mut Function, FuncRef) -> bool,
    ) -> Option<usize> {
        // Under `perf`, Cranelift writes a map of its own too, from the names that it is given.
        let name = self.perf_map.is_some().then(|| format!("{}#{}", name(), self.bytes / page::size()));
        let declared = match &name {
            Some(name) => self.module.declare_function(name, Linkage::Local, &signature),
            None => self.module.declare_anonymous_function(&signature),
        };
        let id = declared.ok()?;
        self.module.clear_context(&mut self.compiler);
        self.compiler.func.signature = signature;
        let itself = self.module.declare_func_in_func(id, &mut self.compiler.func);
        write(&mut self.compiler.func, itself).then_some(())?;
        self.compiler.set_disasm(tracing::enabled!(tracing::Level::TRACE));
        let warn = |why: &ModuleError| tracing::warn!("cannot make machine code, so interpreting instead: {why}");
        self.module.define_function(id, &mut self.compiler).inspect_err(warn).ok()?;
        self.module.finalize_definitions().inspect_err(warn).ok()?;
        let compiled = self.compiler.compiled_code()?;
        let (address, size) = (self.module.get_finalized_function(id) as usize, compiled.code_buffer().len());
        compiled.vcode.iter().for_each(|text| tracing::trace!("{text}"));
        // Each function takes whole pages, since they are made executable one function at a time.
        self.bytes += size.next_multiple_of(page::size());
        if let Some((map, name)) = self.perf_map.as_mut().zip(name) {
            let _ = map.write_all(format!("{address:x} {size:x} {name}\n").as_bytes());
        }
        Some(address)
    }

    fn trampoline(&mut self, context: i64) -> Option<usize> {
        self.define(
            || "lsm:trampoline".into(),
            words(self.stubs.host, 2, 1),
            |function, _| {
                let (mut at, params) = begin(function);
                let context = at.ins().iconst(I64, context);
                // To Rust the pinned register is one that a callee saves.
                let saved = at.ins().get_pinned_reg(I64);
                let next = at.ins().load(I64, TRUSTED, context, HEAP_NEXT);
                at.ins().set_pinned_reg(next);
                let mut args = vec![at.ins().load(I64, TRUSTED, context, FUEL), params[1]];
                args.extend(
                    (0..REGISTER_ARGUMENTS).map(|index| at.ins().load(I64, TRUSTED, context, word_offset(index))),
                );
                let callee = at.func.import_signature(signature(REGISTER_ARGUMENTS));
                let call = at.ins().call_indirect(callee, params[0], &args);
                let (result, fuel) = (at.func.dfg.inst_results(call)[0], at.func.dfg.inst_results(call)[1]);
                let next = at.ins().get_pinned_reg(I64);
                at.ins().store(TRUSTED, next, context, HEAP_NEXT);
                at.ins().store(TRUSTED, fuel, context, FUEL);
                at.ins().set_pinned_reg(saved);
                at.ins().return_(&[result]);
                true
            },
        )
    }

    fn service(&mut self, context: i64, server: Server, service: Service) -> Option<usize> {
        let host = self.stubs.host;
        self.define(
            || format!("lsm:{service:?}"),
            signature(REGISTER_ARGUMENTS),
            |function, _| {
                let (mut at, params) = begin(function);
                let context = at.ins().iconst(I64, context);
                let next = at.ins().get_pinned_reg(I64);
                at.ins().store(TRUSTED, next, context, HEAP_NEXT);
                at.ins().store(TRUSTED, params[0], context, FUEL);
                for (index, &argument) in params[2..].iter().enumerate() {
                    at.ins().store(TRUSTED, argument, context, word_offset(index));
                }
                let (server, service) =
                    (at.ins().iconst(I64, server as usize as i64), at.ins().iconst(I64, service as i64));
                let callee = at.func.import_signature(words(host, 3, 1));
                let call = at.ins().call_indirect(callee, server, &[context, service, params[1]]);
                let result = at.func.dfg.first_result(call);
                let next = at.ins().load(I64, TRUSTED, context, HEAP_NEXT);
                at.ins().set_pinned_reg(next);
                let fuel = at.ins().load(I64, TRUSTED, context, FUEL);
                at.ins().return_(&[result, fuel]);
                true
            },
        )
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. A backend is dropped only while no machine code runs, and together
        // with every entry that points into it.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
