//! Gives Rust functions C names that only their own program or shared library can see.
//!
//! `#[no_mangle]` would also export the names from a `cdylib`. Another library in the process, such
//! as cuBLAS, could then get our `cuInit` when it asks for the driver's. Stable Rust has no attribute
//! against that, so each name is defined in assembly: a *hidden* symbol whose one instruction jumps to
//! the Rust function. A jump leaves the arguments and the return address as they are.

/// The instruction that jumps to a symbol.
macro_rules! jump {
    () => {
        cfg_select! {
            target_arch = "x86_64" => { "jmp" }
            target_arch = "aarch64" => { "b" }
            _ => { compile_error!("cuferry runs on x86-64 and 64-bit Arm only") }
        }
    };
}

/// The lines that begin a hidden function. Each format of object file spells them differently.
macro_rules! begin_function {
    ($name:expr) => {
        cfg_select! {
            target_os = "linux" => {
                concat!(
                    concat!(".globl ", $name, "\n"),
                    concat!(".hidden ", $name, "\n"),
                    concat!(".type ", $name, ", %function\n"),
                    concat!($name, ":"),
                )
            }
            target_os = "macos" => {
                concat!(".globl _", $name, "\n.private_extern _", $name, "\n_", $name, ":")
            }
            // A DLL exports only what it lists.
            windows => { concat!(".globl ", $name, "\n", $name, ":") }
            _ => { compile_error!("cuferry runs on Linux, macOS and Windows only") }
        }
    };
}

/// Lets C callers reach each of these `extern "C"` functions by its bare name. After the names comes
/// the `extern` declaration of any one of them, and its type.
macro_rules! define_c_names {
    ($($name:ident),*; $needed:path as $type:ty) => {
        std::arch::global_asm!(
            // Arm's instructions must be aligned.
            ".balign 4",
            $(begin_function!(stringify!($name)), concat!(jump!(), " {", stringify!($name), "}"),)*
            $($name = sym $name,)*
        );

        // GNU's linker takes from a library only the objects that are needed so far, and it reads
        // ours before `cust`'s. This asks for one name early, and the rest are in the same object.
        #[used]
        static NEEDED: $type = $needed;
    };
}
