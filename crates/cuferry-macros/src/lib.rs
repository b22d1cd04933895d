//! The macros of `cuferry-device`. Use them through that crate.

mod check;
mod compilation;
mod cuda_std;
mod cuda_std_atomics;
mod device_copy;
mod fields;
mod generic;
mod instances;
mod kernel;
mod name;
mod options;
mod parameter;
mod precedence;
mod spelling;
mod statements;
mod symbol;

use proc_macro::TokenStream;
use syn::parse::Parser;

fn read(input: TokenStream) -> proc_macro2::TokenStream {
    precedence::parenthesize(input.into())
}

/// Makes a function a kernel, which the host launches with `module.kernel(function)`.
///
/// The function returns nothing, and takes up to 16 of the parameters that the `cuferry_device`
/// crate lists. It can be generic: see [`instances!`]. An `unsafe fn` may also take raw pointers,
/// and needs an `unsafe` launch. A kernel cannot be called: put shared code in an ordinary function.
///
/// `#[kernel(block = 256)]` or `#[kernel(block = (16, 16))]` declares the block shape that the
/// kernel needs. The host then uses it by default and refuses any other, and the compiler drops the
/// bounds checks that the shape makes needless.
///
/// `#[kernel(fused)]` lets a GPU do `a * b + c` in one instruction with one rounding, as nvcc does,
/// here and in the functions that are inlined here. The last place can then differ from the CPU device's.
///
/// `#[kernel(block = 256, resident_blocks = 4)]` keeps to so few registers that a multiprocessor has
/// enough for four blocks at once, even if some values must then go to memory. It is the second number of
/// CUDA's `__launch_bounds__`.
///
/// `#[kernel(stack = 32 << 10)]` gives a kernel that recurses that many bytes of stack for its calls,
/// in place of the usual 8 to 64 KiB. Running out is a panic. A GPU sets the stack aside for every thread that it
/// can hold at once, so ask for no more than you need.
///
/// The PTX entry has the function's name, so two kernels of a module cannot share one.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(read(options), read(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Puts a static in one of the GPU's memories.
///
/// | Declaration | Becomes a | Kernels | The host |
/// |---|---|---|---|
/// | `#[address_space(constant)] static A: T = ..;` | `Constant<T>` | read | reads and writes |
/// | `#[address_space(global)] static B: T = ..;` | `Global<T>` | read, and update atomically | reads and writes |
/// | either space, `static C: &[T] = &[];` | `Pointer<T>` | read the bound buffer | binds a buffer |
/// | `#[address_space(shared)] static D: T;` | `Shared<T>` | read and write, in each block | has no access |
///
/// A constant or a bound buffer holds any type that can cross to the device. Threads can race on the
/// others, so there `T` is `Pod`. The PTX symbol has the static's name, so only shared statics can share one.
#[proc_macro_attribute]
pub fn address_space(space: TokenStream, item: TokenStream) -> TokenStream {
    symbol::expand(space.into(), read(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a struct or an enum cross to the device. The trait of the same name has the rules and an example.
///
/// The type must be `Copy`, and needs no `repr`. One that is `Pod` crosses already, and cannot derive this.
#[proc_macro_derive(DeviceCopy)]
pub fn device_copy(item: TokenStream) -> TokenStream {
    syn::parse2(read(item))
        .and_then(device_copy::expand)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Lets a kernel take a struct whose fields are views, values and other such structs.
///
/// The struct has one lifetime, which the kernel writes as `'_`. For a struct `Scene` this also declares
/// `SceneArgument`, with the same fields. The host fills each as it would a parameter of that field's type.
#[proc_macro_derive(Parameter)]
pub fn parameter(item: TokenStream) -> TokenStream {
    syn::parse2(read(item))
        .and_then(fields::expand)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Lists the instances of generic kernels that this crate's PTX is to have.
#[proc_macro]
pub fn instances(list: TokenStream) -> TokenStream {
    instances::expand_list(read(list)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn instance(input: TokenStream) -> TokenStream {
    instances::expand_one.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The functions of `cuda_std::atomic::mid`.
#[doc(hidden)]
#[proc_macro]
pub fn cuda_std_atomics(_: TokenStream) -> TokenStream {
    cuda_std_atomics::expand().into()
}
