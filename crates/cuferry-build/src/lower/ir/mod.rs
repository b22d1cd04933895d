//! A thin layer over LLVM's C API, so that the passes read as what they do.
//!
//! Each kind of object has its own handle type. A method that suits only some instructions checks the
//! opcode, and panics on another. The process ends with the lowering, so nothing is disposed of. A
//! handle dies in two ways only: by `replace` or `erase`, which are `unsafe`, and in LLVM's own passes,
//! which take `&mut Module` and so cannot run during one of ours.

use std::ffi::{CStr, CString, c_char, c_uint};
use std::{iter, slice};

use crate::error::Error;

/// The attribute index that means the function itself, not a parameter.
const WHOLE_FUNCTION: c_uint = c_uint::MAX;

/// Calls LLVM with handles that this module's types keep valid.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: each handle came from LLVM and is alive. Its type, or a check just before this
        // call, shows that it is of the kind that the function takes.
        unsafe { $call }
    };
}

mod api;
mod block;
mod global;
mod handles;
mod insertion;
mod instruction;
mod machine;
mod memory;
mod module;
mod predicate;
mod value;

pub use handles::{Block, Function, Global, Location, Machine, Static, Type, Value};
pub use insertion::Insertion;
pub use memory::Scope;
pub use module::Module;
pub use predicate::Predicate;

fn llvm_error(tried: &str, message: *const c_char) -> Error {
    Error::new(format!("{tried}: {}", llvm!(CStr::from_ptr(message)).to_string_lossy()))
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("the lowering's own strings hold no NUL")
}

/// Copies a string that LLVM lends. An empty one may be null.
fn text(start: *const u8, len: usize) -> String {
    let bytes = if len == 0 { &[] } else { llvm!(slice::from_raw_parts(start, len)) };
    String::from_utf8_lossy(bytes).into()
}

/// Follows one of LLVM's linked lists.
fn list<T: Copy>(first: Option<T>, next: unsafe fn(T) -> Option<T>) -> impl Iterator<Item = T> {
    iter::successors(first, move |&item| llvm!(next(item)))
}

fn attribute_kind(name: &str) -> c_uint {
    let kind = llvm!(api::LLVMGetEnumAttributeKindForName(name.as_ptr(), name.len()));
    assert_ne!(kind, 0, "LLVM has no attribute `{name}`");
    kind
}

/// NVPTX's numbers for the address spaces.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global = 1,
    Shared = 3,
    Constant = 4,
}

/// With LLVM's numbers. `Divide`, `Remainder` and `ShiftRight` are the unsigned ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Opcode {
    Branch = 2,
    Unreachable = 7,
    Add = 8,
    FloatAdd = 9,
    Subtract = 10,
    FloatSubtract = 11,
    Multiply = 12,
    FloatMultiply = 13,
    Divide = 14,
    Remainder = 17,
    FloatRemainder = 19,
    ShiftLeft = 20,
    ShiftRight = 21,
    SignedShiftRight = 22,
    And = 23,
    Or = 24,
    Xor = 25,
    Local = 26,
    Load = 27,
    Store = 28,
    Offset = 29,
    Truncate = 30,
    ZeroExtend = 31,
    SignExtend = 32,
    UnsignedToFloat = 35,
    SignedToFloat = 36,
    BitCast = 41,
    Compare = 42,
    Phi = 44,
    Call = 45,
    Select = 46,
    Element = 50,
    Field = 53,
    Fence = 55,
    CompareExchange = 56,
    AtomicUpdate = 57,
    AddressSpaceCast = 60,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
    NotAtomic = 0,
    Relaxed = 2,
    Acquire = 4,
    Release = 5,
    AcqRel = 6,
    SeqCst = 7,
}

/// What an `atomicrmw` does, with LLVM's numbers. These are all that `core` has.
#[derive(Clone, Copy)]
pub enum Update {
    Swap,
    Add,
    Subtract,
    And,
    Nand,
    Or,
    Xor,
    SignedMax,
    SignedMin,
    UnsignedMax,
    UnsignedMin,
}
