//! Where a symbol's value lives.

use crate::data::Bytes;
use crate::launch::Fingerprint;

/// What the host knows about a symbol.
pub struct SymbolInfo {
    pub name: &'static str,
    pub path: &'static str,
    pub fingerprint: Fingerprint,
    pub initial_bytes: &'static Bytes,
}

/// A static that the host can read and write: a [`Constant`](crate::Constant) or a
/// [`Global`](crate::Global). It is the bound for a generic helper round `Module::symbol`.
///
/// # Safety
/// `info` describes a symbol that holds a `Value`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a device symbol that holds data",
    label = "the host cannot copy to or from this",
    note = "an ordinary static lives on the host: mark it `#[address_space(constant)]` or `#[address_space(global)]`",
    note = "a symbol that holds a pointer takes a buffer: see `Module::bind` and `Module::bound`"
)]
pub unsafe trait SymbolDef {
    /// What it holds.
    type Value: Copy;

    #[doc(hidden)]
    #[cfg(not(target_os = "cuda"))]
    fn info(&'static self) -> &'static SymbolInfo;
}

/// On a GPU the static is the value. The `UnsafeCell` keeps the compiler from folding the
/// initializer into kernels, which would hide the host's writes.
#[cfg(target_os = "cuda")]
#[repr(transparent)]
pub struct Storage<T>(core::cell::UnsafeCell<T>);

/// Natively the static only describes the symbol. Each loaded module has its own copy of the value.
#[cfg(not(target_os = "cuda"))]
pub struct Storage<T> {
    pub info: SymbolInfo,
    value: core::marker::PhantomData<T>,
}

// SAFETY: kernels only read a symbol or access it atomically, and the host waits for them.
unsafe impl<T> Sync for Storage<T> {}

impl<T: Copy> Storage<T> {
    pub const fn new(
        name: &'static str,
        path: &'static str,
        fingerprint: Fingerprint,
        initial: &'static T,
    ) -> Self {
        assert!(size_of::<T>() > 0, "a symbol cannot be zero-sized");
        assert!(align_of::<T>() <= 256, "device memory is aligned to at most 256 bytes");
        #[cfg(target_os = "cuda")]
        {
            let _ = (name, path, fingerprint);
            Self(core::cell::UnsafeCell::new(*initial))
        }
        #[cfg(not(target_os = "cuda"))]
        {
            let initial_bytes = crate::data::Sample::of(initial);
            Self {
                info: SymbolInfo { name, path, fingerprint, initial_bytes },
                value: core::marker::PhantomData,
            }
        }
    }

    /// Valid until the calling kernel returns.
    #[inline(always)]
    pub fn address(&'static self) -> *mut T {
        #[cfg(target_os = "cuda")]
        return crate::arch::generic_of_symbol(self.0.get());
        #[cfg(not(target_os = "cuda"))]
        return crate::arch::address_of(&self.info).cast();
    }
}

/// Gives a symbol type its hidden constructor, and ties it to the host.
macro_rules! holds_data {
    ($symbol:ident, $bound:path) => {
        impl<T: $bound> $symbol<T> {
            /// # Safety
            /// The arguments describe the static that this initializes.
            #[doc(hidden)]
            pub const unsafe fn new(
                name: &'static str,
                path: &'static str,
                fingerprint: $crate::launch::Fingerprint,
                initial: &'static T,
            ) -> Self {
                Self(Storage::new(name, path, fingerprint, initial))
            }
        }

        // SAFETY: `new` got the description of a symbol that holds a `T`.
        unsafe impl<T: $bound> $crate::symbol::SymbolDef for $symbol<T> {
            type Value = T;

            #[cfg(not(target_os = "cuda"))]
            fn info(&'static self) -> &'static $crate::symbol::SymbolInfo {
                &self.0.info
            }
        }
    };
}
pub(super) use holds_data;
