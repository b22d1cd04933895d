//! Pointers to LLVM's objects, with one type for each kind of object.

use std::ffi::c_void;
use std::ops::Deref;
use std::ptr::NonNull;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $(: $parent:ident)?,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(NonNull<c_void>);

        $(impl Deref for $name {
            type Target = $parent;

            fn deref(&self) -> &$parent {
                // SAFETY: both types are one pointer, and LLVM's C API uses the same pointer for an
                // object and for its base class.
                unsafe { &*std::ptr::from_ref(self).cast() }
            }
        })?
    )*};
}

handles! {
    /// Whatever can be an operand: an instruction, a parameter, a constant, a function or a static.
    Value,
    /// A value that is known to be an instruction.
    Instruction: Value,
    /// A function or a static.
    Global: Value,
    Function: Global,
    /// What LLVM calls a global variable.
    Static: Global,
    /// A basic block: a run of instructions with one way in and a terminator at its end.
    Block,
    /// LLVM makes each type once, so equal types are equal handles.
    Type,
    /// A line of Rust.
    Location,
    /// The NVPTX code generator for one architecture.
    Machine,
    Attribute,
    Buffer,
    Builder,
    Context,
    DataLayout,
    Failure,
    File,
    Metadata,
    PassOptions,
    RawModule,
    Scope,
    Target,
    Use,
}

impl Function {
    pub fn value(self) -> Value {
        **self
    }
}

impl Static {
    /// Its address.
    pub fn value(self) -> Value {
        **self
    }
}
