//! How a kernel and a symbol are declared to each of the two GPU compilers.

/// Declares a kernel's entry point.
#[cfg(cuferry_build)]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($name:expr, fn $entry:ident($($parameter:ident: $type:ty),*) $body:block) => {
        #[unsafe(export_name = $name)]
        #[allow(improper_ctypes_definitions)]
        unsafe extern "ptx-kernel" fn $entry($($parameter: $type),*) $body
    };
}

/// Declares a static in an address space. The section names the space for the lowering step.
#[cfg(cuferry_build)]
#[doc(hidden)]
#[macro_export]
macro_rules! __place {
    ($space:ident, $ident:ident $(as $name:expr)?, $item:item) => {
        $(#[unsafe(export_name = $name)])?
        #[unsafe(link_section = concat!(".cuferry.", stringify!($space)))]
        $item
    };
}

/// Declares a kernel's entry point to rust-cuda.
#[cfg(not(cuferry_build))]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($name:expr, fn $entry:ident($($parameter:ident: $type:ty),*) $body:block) => {
        #[unsafe(export_name = $name)]
        #[nvvm_internal::kernel()]
        #[allow(improper_ctypes_definitions)]
        pub unsafe extern "C" fn $entry($($parameter: $type),*) $body
    };
}

/// Declares a static in an address space to rust-cuda.
///
/// That compiler assumes that nothing outside the module touches a static, so it folds the
/// initializer into kernels and then removes the static. A volatile read in a kernel that nobody
/// launches stops both.
#[cfg(not(cuferry_build))]
#[doc(hidden)]
#[macro_export]
macro_rules! __place {
    (shared, $ident:ident, $item:item) => {
        #[nvvm_internal::addrspace(3)]
        $item
    };
    (global, $ident:ident, $item:item) => {
        #[nvvm_internal::addrspace(1)]
        $item
    };
    (constant, $ident:ident, $item:item) => {
        #[nvvm_internal::addrspace(4)]
        $item
    };
    ($space:ident, $ident:ident as $name:expr, $item:item) => {
        $crate::__place!(
            $space,
            $ident,
            #[unsafe(export_name = $name)]
            $item
        );
        const _: () = {
            $crate::__entry!(
                concat!("__cuferry_keep_", $name),
                fn keep(out: *mut u8) {
                    // SAFETY: a symbol has at least one byte, and this kernel never runs.
                    unsafe { out.write((&raw const $ident).cast::<u8>().read_volatile()) }
                }
            );
        };
    };
}

/// Stores an item's fingerprint in the PTX, where the host checks it.
#[doc(hidden)]
#[macro_export]
macro_rules! __fingerprint {
    ($name:expr, $fingerprint:expr) => {
        const _: () = {
            const __CUFERRY_RECORDS: usize = $fingerprint.layouts.write_records(&mut []);
            $crate::__place!(
                global,
                __CUFERRY_WORDS as concat!("__cuferry_type_", $name),
                static __CUFERRY_WORDS: $crate::__private::Stored<__CUFERRY_RECORDS> =
                    $fingerprint.stored();
            );
        };
    };
}
