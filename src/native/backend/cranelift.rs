//! Machine code for any processor that Cranelift knows.

use cranelift_codegen::ir::{FuncRef, Function, Signature};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use std::mem::ManuallyDrop;
use std::ops::Range;

pub fn host() -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    // The translator has done what pays already: Cranelift's optimizer would add time and gain nothing.
    for (name, value) in [
        ("opt_level", "none"),
        ("enable_verifier", "false"),
        ("enable_pinned_reg", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).ok()?;
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}

pub struct Generator {
    module: ManuallyDrop<JITModule>,
    declared: Option<FuncId>,
}

impl Generator {
    pub fn new(isa: OwnedTargetIsa) -> Generator {
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        Generator { module: ManuallyDrop::new(module), declared: None }
    }

    /// Gives the name by which the next function to be compiled can call itself.
    pub fn declare(&mut self, function: &mut Function, signature: &Signature) -> Option<FuncRef> {
        self.declared = self.module.declare_anonymous_function(signature).ok();
        self.declared.map(|id| self.module.declare_func_in_func(id, function))
    }

    /// Gives the addresses of the code.
    pub fn compile(&mut self, compiler: &mut cranelift_codegen::Context) -> Result<Range<usize>, String> {
        let id = self.declared.take().expect("it has been declared");
        self.module.define_function(id, compiler).map_err(|why| why.to_string())?;
        self.module.finalize_definitions().map_err(|why| why.to_string())?;
        let start = self.module.get_finalized_function(id) as usize;
        Ok(start..start + compiler.compiled_code().map_or(0, |code| code.code_buffer().len()))
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. A backend is dropped only while no machine code runs, and together
        // with every entry that points into it.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
