//! All that this crate knows of particular versions of Rust and cargo, none of which is promised to
//! last. CONTRIBUTING.md says how to add a version.

/// The versions that have passed the GPU suite, from the oldest, each with its LLVM.
pub const TESTED: [(&str, u32); 2] = [("1.95", 22), ("1.96", 22)];

/// The release that an error tells the user to install.
pub const RECOMMENDED: &str = "1.96.0";

/// Unlocks the unstable flags below on a stable compiler.
pub const UNLOCK: (&str, &str) = ("RUSTC_BOOTSTRAP", "1");

/// The prebuilt `core` for this target has been through the passes that `RUSTFLAGS` turns off.
pub const BUILD_CORE: &str = "-Zbuild-std=core";

/// The variable that tells cargo where the source of `core` is.
pub const SOURCE_ROOT: &str = "__CARGO_TESTS_ONLY_SRC_ROOT";

pub const RUSTFLAGS: [&str; 13] = [
    "--cfg=cuferry_build",
    // So that users write no feature gates.
    "-Zcrate-attr=feature(abi_ptx)",
    // A crate that uses only `core` need not say so, and one that does must not be told to remove it.
    "-Zcrate-attr=no_std",
    "-Aunused_attributes",
    // Both would copy a barrier into the two sides of a branch. The lowering step runs LLVM's passes
    // itself, after marking what must not be copied.
    "-Zmir-enable-passes=-JumpThreading",
    "-Cno-prepopulate-passes",
    // The lowering finds functions by name, so that must not follow the compiler's default.
    "-Csymbol-mangling-version=v0",
    // Lets compute-sanitizer name Rust lines, and costs nothing at run time.
    "-Cdebuginfo=line-directives-only",
    "-Cstrip=none",
    // Flags beat whatever the user's profile says, per-package settings included.
    "-Copt-level=3",
    "-Coverflow-checks=off",
    "-Cdebug-assertions=off",
    // The native build is the one to lint. A `deny` there must not fail this one.
    "--cap-lints=warn",
];

/// `core`'s panic functions, and the stand-ins with the same signatures in `cuferry-device`.
pub const PANIC_STAND_INS: [(&str, &str); 4] = [
    ("core::panicking::panic_bounds_check", "__cuferry_panic_bounds_check"),
    ("core::slice::index::slice_index_fail", "__cuferry_slice_index_fail"),
    ("core::option::expect_failed", "__cuferry_expect_failed"),
    ("core::result::unwrap_failed", "__cuferry_unwrap_failed"),
];

/// The modules of `core` that turn a float into digits, as they are spelt in a mangled name.
pub const FLOAT_FORMATTING: [&str; 2] = ["4core3num6bignum", "4core3num7flt2dec"];

/// How rustc says that code needs `std` or `alloc`.
pub const SIGNS_OF_STD: [&str; 9] = [
    "error[E0463]",
    "crate `std`",
    "crate `alloc`",
    "cannot find macro `vec`",
    "cannot find macro `format`",
    "cannot find type `Vec`",
    "cannot find type `String`",
    "cannot find type `Box`",
    "no global memory allocator",
];

/// How cargo says that rustc has refused a crate, before the crate's name.
pub const SIGN_OF_REFUSAL: &str = "could not compile";

/// How cargo says that the source it uses in place of the registry lacks a crate.
pub const SIGN_OF_VENDORING: &str = "(which is replacing registry";
