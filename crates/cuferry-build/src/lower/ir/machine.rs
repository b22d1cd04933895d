//! The code generator, and its options.

use std::ffi::CStr;
use std::ptr;
use std::sync::Once;

use super::api::{self, *};
use super::{Machine, c_string, llvm_error};
use crate::error::Result;
use crate::toolchain::Llvm;

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

impl Machine {
    /// Also loads LLVM, so this comes before any other call.
    pub fn new(llvm: &Llvm, arch: &str, features: &str) -> Result<Self> {
        static STARTED: Once = Once::new();
        api::load(llvm)?;
        STARTED.call_once(start);

        let (mut target, mut message) = (None, ptr::null());
        llvm!(LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message));
        let target = target
            .ok_or_else(|| llvm_error("this LLVM cannot compile for NVIDIA GPUs", message))?;
        let (arch, features, aggressive) = (c_string(arch), c_string(features), 3);
        Ok(llvm!(LLVMCreateTargetMachine(
            target,
            TRIPLE.as_ptr(),
            arch.as_ptr(),
            features.as_ptr(),
            aggressive,
            0,
            0
        )))
    }
}

fn start() {
    llvm!(LLVMInitializeNVPTXTargetInfo());
    llvm!(LLVMInitializeNVPTXTarget());
    llvm!(LLVMInitializeNVPTXTargetMC());
    llvm!(LLVMInitializeNVPTXAsmPrinter());
    let options = [
        c"cuferry",
        // Otherwise reading the module verifies all of it, though most of it is unused.
        c"-disable-auto-upgrade-debug-info",
        // Otherwise a cast from a 128-bit integer to a float is a call, and there is no library.
        c"-expand-fp-convert-bits=64",
        // Partial unrolling comes last, in the pass `unroll`, when the bounds checks have left the loops.
        c"-unroll-runtime=false",
        c"-unroll-allow-partial=false",
        // The driver unrolls nothing, so LLVM goes about as far as the driver would for C.
        c"-unroll-max-count=16",
        c"-unroll-partial-threshold=320",
        // A local array stays in registers only if the loops over it are unrolled completely.
        c"-unroll-threshold=1000",
        // A loop that still has a bounds check is unrolled too, and its spare rounds come last, so that
        // the unrolled ones start at an aligned address.
        c"-unroll-runtime-multi-exit=true",
        c"-unroll-runtime-epilog=true",
        // A GPU has no library in which a `memcpy` would be faster than the loop.
        c"-disable-loop-idiom-memcpy",
        c"-disable-loop-idiom-memset",
        // A call passes its arrays through memory, so LLVM inlines about as much as nvcc does.
        c"-inline-threshold=1200",
        // A GPU's lanes are its threads. The vectorizer would only add loops for the spare rounds.
        c"-vectorize-loops=false",
        c"-interleave-loops=false",
        // Enough to count the rounds of a slice's iterator from its two pointers.
        c"-scev-cheap-expansion-budget=10",
        // LLVM would move a sum down past each bounds check, to where it is used. Every term of
        // it would then wait in a register of its own.
        c"-instcombine-code-sinking=false",
        c"-disable-machine-sink",
    ];
    let options = options.map(CStr::as_ptr);
    llvm!(LLVMParseCommandLineOptions(options.len() as i32, options.as_ptr(), ptr::null()));
}
