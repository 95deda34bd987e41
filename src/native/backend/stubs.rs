//! The code between machine code and Rust.

use super::{Backend, TRUSTED, begin, signature, word_offset, words};
use crate::native::abi::{Context, REGISTER_ARGUMENTS, Server, Service};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::isa::CallConv;
use std::mem::offset_of;

const HEAP_NEXT: i32 = offset_of!(Context, heap_next) as i32;
const FUEL: i32 = offset_of!(Context, fuel) as i32;

#[derive(Clone, Copy)]
pub struct Stubs {
    /// `extern "C" fn(code, subject) -> result`
    pub trampoline: usize,
    services: [usize; Service::ALL.len()],
    /// The convention of `extern "C"`.
    pub host: CallConv,
}

impl Stubs {
    pub(super) fn unwritten(host: CallConv) -> Stubs {
        Stubs { trampoline: 0, services: [0; Service::ALL.len()], host }
    }

    pub fn service(&self, service: Service) -> usize {
        self.services[service as usize]
    }
}

impl Backend {
    pub(super) fn write_stubs(&mut self, context: i64, server: Server) -> Option<()> {
        self.stubs.trampoline = self.trampoline(context)?;
        for service in Service::ALL {
            self.stubs.services[service as usize] = self.service(context, server, service)?;
        }
        Some(())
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
