//! How a kernel and a symbol are declared in a native build.

/// Runs one thread of a kernel.
pub type Entry = unsafe fn(RawArguments);

/// The address of each argument of a launch, as the CUDA driver takes them.
#[derive(Clone, Copy)]
pub struct RawArguments(pub *const *const u8);

impl RawArguments {
    /// # Safety
    /// The next argument is a `T`. As on a GPU, one of size zero is not in the list.
    #[inline(always)]
    pub unsafe fn take<T>(&mut self) -> T {
        // SAFETY: the caller vouches for the type, and a read of no bytes needs no memory.
        unsafe {
            if size_of::<T>() == 0 {
                return core::ptr::dangling::<T>().read();
            }
            let argument = self.0.read();
            self.0 = self.0.add(1);
            argument.cast::<T>().read_unaligned()
        }
    }
}

/// Declares a kernel's entry point.
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($name:expr, fn $entry:ident($($parameter:ident: $type:ty),*) $body:block) => {
        unsafe fn $entry(mut arguments: $crate::__private::RawArguments) {
            // SAFETY: the host packs the arguments that the kernel's signature lists.
            $(let $parameter: $type = unsafe { arguments.take() };)*
            $body
        }
    };
}

/// Declares a static in an address space. Natively it is only a description of the symbol.
#[doc(hidden)]
#[macro_export]
macro_rules! __place {
    ($space:ident, $ident:ident $(as $name:expr)?, $item:item) => {
        $item
    };
}

/// Fingerprints are stored in PTX only.
#[doc(hidden)]
#[macro_export]
macro_rules! __fingerprint {
    ($name:expr, $fingerprint:expr) => {};
}
