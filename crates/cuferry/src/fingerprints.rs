//! Checks that PTX was compiled from the Rust items that the host uses with it.

use std::collections::BTreeMap;

use cuferry_device::__private::Fingerprint;
use cuferry_ptx::Declarations;

use crate::{Error, Result};

/// The macros store each item's fingerprint in a global of this prefix and the item's name.
const PREFIX: &str = "__cuferry_type_";

const CHANGED: &str = "its types have changed since the PTX was built\n  help: build the PTX again";

/// The global that holds an item's fingerprint.
pub fn name_of(item: &str) -> String {
    format!("{PREFIX}{item}")
}

/// By item: the words of `Fingerprint::words`.
pub struct Fingerprints(BTreeMap<String, [u64; 4]>);

impl Fingerprints {
    pub fn of(declarations: &Declarations) -> Self {
        let stored = declarations.symbols.iter().filter_map(|symbol| {
            let words = bytemuck::try_pod_read_unaligned(symbol.initial_bytes.as_ref()?).ok()?;
            Some((symbol.name.strip_prefix(PREFIX)?.to_owned(), words))
        });
        Self(stored.collect())
    }

    /// Whether kernels can change the symbol. `None` if it is not one that the host can name.
    pub fn is_writable(&self, name: &str) -> Option<bool> {
        self.0.get(name).map(|&[.., writable]| writable != 0)
    }

    /// Whether the PTX's item of this name has the expected path and types.
    pub fn has(&self, name: &str, expected: Fingerprint) -> bool {
        self.0.get(name).is_some_and(|found| found[..2] == [expected.path, expected.layout])
    }

    pub fn check(
        &self,
        module: &str,
        kind: &'static str,
        name: &str,
        path: &str,
        expected: Fingerprint,
    ) -> Result<()> {
        match self.0.get(name).filter(|found| found[0] == expected.path) {
            Some(found) if found[1] == expected.layout => Ok(()),
            Some(_) => Err(Error::PtxMismatch {
                item: path.into(),
                module: module.into(),
                difference: CHANGED.into(),
            }),
            None => Err(Error::NotInModule {
                kind,
                name: path.into(),
                module: module.into(),
                nearest: Vec::new(),
                help: "load the module that it belongs to, and ask that; \
                       a device crate includes a dependency's items only if it has `use the_dependency as _;`",
            }),
        }
    }
}

/// Fails unless `found` has every item of `expected`, with the same types.
pub fn compare(module: &str, expected: &Declarations, found: &Declarations) -> Result<()> {
    let sizes = |of: &Declarations, name: &str| {
        let parameters = of
            .kernel(name)
            .map(|kernel| Vec::from_iter(kernel.params.iter().map(|param| param.size)));
        (parameters, of.symbol(name).map(|symbol| (symbol.space, symbol.size)))
    };
    let theirs = Fingerprints::of(found);
    for (name, ours) in Fingerprints::of(expected).0 {
        let difference = match theirs.0.get(&name) {
            None => "it is missing\n  help: build the PTX again, from this device crate",
            Some(theirs) if *theirs != ours => CHANGED,
            Some(_) if sizes(expected, &name) != sizes(found, &name) => {
                "its compiler declared it differently"
            }
            Some(_) => continue,
        };
        return Err(Error::PtxMismatch {
            item: name,
            module: module.into(),
            difference: difference.into(),
        });
    }
    Ok(())
}
