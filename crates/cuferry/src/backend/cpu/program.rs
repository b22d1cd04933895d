//! A loaded module's own copy of its statics.

use std::collections::HashMap;
use std::ptr;
use std::sync::{Arc, OnceLock};

use cuferry_device::__private::{Entry, SymbolInfo};
use cuferry_ptx::{Declarations, Space};

use super::seat;
use crate::backend::{Address, Function, Needs, Program};
use crate::fingerprints::Fingerprints;
use crate::{Error, Result};

/// The PTX says which statics there are. The Rust items, on their first use, say what they hold.
pub struct Statics {
    by_name: HashMap<String, Static>,
    fingerprints: Fingerprints,
}

struct Static {
    address: Address,
    bytes: usize,
    item: OnceLock<&'static SymbolInfo>,
}

#[derive(Clone)]
pub struct NativeKernel {
    pub name: Arc<str>,
    /// The size of each thread's stack.
    pub stack_bytes: usize,
    pub static_shared_bytes: usize,
    pub takes_single_elements: bool,
    pub has_independent_elements: bool,
    pub entry: Entry,
    pub statics: Arc<Statics>,
}

impl Statics {
    pub fn allocate(declarations: &Declarations) -> Result<Self> {
        let mut statics = HashMap::new();
        for symbol in declarations
            .symbols
            .iter()
            .filter(|symbol| symbol.space != Space::Shared && symbol.size > 0)
        {
            let bytes = symbol.size as usize;
            statics.insert(
                symbol.name.clone(),
                Static { address: super::allocate(bytes)?, bytes, item: OnceLock::new() },
            );
        }
        Ok(Self { by_name: statics, fingerprints: Fingerprints::of(declarations) })
    }

    /// `None` if the item is not one of this module's.
    ///
    /// Two versions of a crate can have items with one fingerprint. The first to be used takes the
    /// static, and the host can reach it through either. That is safe, because both are the same
    /// kind of symbol, over `Pod` types of one size and alignment.
    pub fn initialized(&self, item: &'static SymbolInfo) -> Option<Address> {
        let found = self.by_name.get(item.name).filter(|found| {
            found.bytes == item.initial_bytes.len()
                && self.fingerprints.has(item.name, &item.fingerprint)
        })?;
        let owner = found.item.get_or_init(|| {
            // SAFETY: the sizes are equal, and nothing uses the memory before this is done.
            unsafe {
                ptr::copy_nonoverlapping(
                    item.initial_bytes.as_ptr(),
                    found.address as *mut _,
                    found.bytes,
                )
            };
            item
        });
        ptr::eq(*owner, item).then_some(found.address)
    }
}

impl Drop for Static {
    fn drop(&mut self) {
        // SAFETY: it came from `allocate`, and every running kernel holds the statics.
        unsafe { super::free(self.address, self.bytes) }
    }
}

impl Program for Arc<Statics> {
    fn address_of(&self, symbol: &str) -> Result<Address> {
        let found = self
            .by_name
            .get(symbol)
            .ok_or_else(|| Error::NeedsGpu { operation: format!("use symbol `{symbol}`") })?;
        Ok(found.address)
    }

    fn initialize(&self, symbol: &'static SymbolInfo) {
        self.initialized(symbol);
    }

    fn function(
        &self,
        name: &str,
        native: Option<(&str, Entry)>,
        needs: Needs,
    ) -> Result<Function> {
        let (title, entry) =
            native.ok_or_else(|| Error::NeedsGpu { operation: format!("run kernel `{name}`") })?;
        Ok(Arc::new(NativeKernel {
            name: title.into(),
            stack_bytes: seat::native_stack_bytes(needs.stack_bytes),
            static_shared_bytes: needs.static_shared_bytes,
            takes_single_elements: needs.takes_single_elements,
            has_independent_elements: needs.has_independent_elements,
            entry,
            statics: self.clone(),
        }))
    }
}
