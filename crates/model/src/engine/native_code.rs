//! A model's functions as machine code, from Cranelift.

use std::sync::Mutex;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::{
    Native,
    context::{Context, Status},
    translation::translate,
};
use crate::{ir::slot, program::Program, state::Array};

/// It takes the context, its worker's slots and its state's arrays, and returns a [`Status`].
type Entry = unsafe extern "C" fn(*mut Context, *mut u64, *const Array) -> u64;

pub(crate) struct NativeCode {
    entries: Vec<Entry>,
    /// Owns the code.
    module: Mutex<Option<JITModule>>,
}

#[expect(unsafe_code)]
impl NativeCode {
    /// Fails if Cranelift does not know the processor, or the system gives no executable memory.
    pub fn compile(program: &Program) -> Result<Self, String> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        let choices = [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("is_pic", "false"),
            ("use_colocated_libcalls", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        for (name, value) in choices {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));

        let mut context = module.make_context();
        let mut builder_context = FunctionBuilderContext::new();
        let mut ids = Vec::new();
        for function in &program.functions {
            translate(function, &program.schema, module.isa(), &mut context.func, &mut builder_context);
            let id = module
                .declare_anonymous_function(&context.func.signature)
                .map_err(|error| error.to_string())?;
            module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
            module.clear_context(&mut context);
            ids.push(id);
        }
        module.finalize_definitions().map_err(|error| error.to_string())?;
        let mut entries = Vec::new();
        for id in ids {
            // SAFETY: `translate` gives each function this signature.
            entries
                .push(unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) });
        }
        Ok(Self { entries, module: Mutex::new(Some(module)) })
    }

    /// `context` is for that function of the program that this was compiled from.
    pub(super) fn run(&self, function: usize, context: &mut Context) -> Status {
        let slots = context.worker.slots.as_mut_ptr();
        let arrays = context.state().arrays.as_ptr();
        // SAFETY: the code checks every index against the length of its array or its list, and reads both the length
        // and the address anew after any call. The state has as many arrays as the schema, and as wide. Threads that
        // share it write only their own subjects' rows.
        match unsafe { self.entries[function](context, slots, arrays) } {
            0 => Status::Done,
            1 => Status::CheckFailed,
            2 => Status::NativeFailed,
            _ => Status::OutOfBounds,
        }
    }
}

impl Drop for NativeCode {
    fn drop(&mut self) {
        if let Ok(module) = self.module.get_mut()
            && let Some(module) = module.take()
        {
            // SAFETY: the entries go with it, and none is running, since that borrows `self`.
            #[expect(unsafe_code)]
            unsafe {
                module.free_memory();
            }
        }
    }
}

/// Native code calls every native through this.
pub(super) extern "C" fn call_native(context: &mut Context, native: &Native) -> u64 {
    (native.function)(context).unwrap_or_else(|fault| {
        context.fault = Some(fault);
        context.worker.slots[slot::HAS_FAILED] = 1;
        0
    })
}
