//! What the reader finds in a module.

use std::fmt;

use crate::uses::Uses;

/// Everything that a PTX module declares. Names are spelled as in the PTX, so they may be mangled.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declarations {
    /// The version of the PTX language that the module is written in.
    pub version: Version,
    /// The GPU architecture that the module is written for, such as `sm_75` or `sm_90a`.
    pub target: String,
    /// The variables at module scope, then the `.shared` variables that the compiler moved into
    /// function bodies. Textures, surfaces and samplers hold no bytes and are left out.
    pub symbols: Vec<Symbol>,
    /// The kernels that the module defines, in order.
    pub kernels: Vec<Kernel>,
    /// Functions that are declared but never defined, other than the system calls that the driver
    /// provides. A module that calls one must be linked before it can be loaded.
    pub undefined_functions: Vec<String>,
    /// Stored, since it depends on linkage and on constants inside functions, which `symbols` omits.
    pub(crate) constant_bytes: u64,
    pub(crate) uses: Uses,
}

impl Declarations {
    /// How much of the [constant bank](crate::CONSTANT_BANK_BYTES) the module uses, alignment
    /// padding included. This is the figure that `ptxas -v` prints as `cmem[3]`, except that
    /// every name of a `name<N>` declaration counts here, where ptxas drops the unused ones.
    pub fn constant_bytes(&self) -> u64 {
        self.constant_bytes
    }

    /// Finds a symbol by its exact name.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    /// The symbols that a kernel can reach: those that it names, and those named by the functions
    /// and initializers that it reaches.
    pub fn symbols_used_by(&self, kernel: &str) -> impl Iterator<Item = &Symbol> {
        let reached = self.uses.reachable_from(kernel);
        self.symbols.iter().filter(move |symbol| reached.contains(symbol.name.as_str()))
    }

    /// The names of the functions and symbols that a kernel can reach, in no particular order.
    pub fn names_used_by(&self, kernel: &str) -> impl Iterator<Item = &str> {
        self.uses.reachable_from(kernel).into_iter()
    }

    /// Finds a kernel by its exact name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }
}

/// A version of the PTX language, such as 9.0. Later versions compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after the dot.
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A variable in device memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// The memory that it lives in.
    pub space: Space,
    /// Its size in bytes. An extern array of unstated length, such as dynamic shared memory, has 0.
    pub size: u64,
    /// Its alignment in bytes, a power of two.
    pub align: u64,
    /// Its initial value, little-endian and padded with zeros to `size`.
    ///
    /// Only a symbol whose initializer is plain integers, and leaves out at most 64 bytes, has one.
    /// Compilers often leave out an initializer that is all zeros, and then this is `None` too. So it
    /// is when values follow a row that ends early, which ptxas and the PTX manual place differently.
    pub initial_bytes: Option<Vec<u8>>,
}

/// A kind of device memory, which PTX calls a state space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// `.const`: the host writes it, and kernels only read it.
    Constant,
    /// `.global`: the host and every thread can read and write it.
    Global,
    /// `.shared`: each block has its own copy, which the host cannot reach.
    Shared,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Constant => "constant",
            Self::Global => "global",
            Self::Shared => "shared",
        })
    }
}

/// A function that the host can launch, which PTX calls an entry.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// Its parameters, in order.
    pub params: Vec<Param>,
    /// The only block shape that it can be launched with (`.reqntid`). Unstated extents are 1.
    pub required_block: Option<[u32; 3]>,
    /// A block may have as many threads as this shape has (`.maxntid`). Unstated extents are 1.
    pub max_block: Option<[u32; 3]>,
}

/// The layout of one kernel parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Param {
    /// Its size in bytes. A texture, surface or sampler reference has 0.
    pub size: u64,
    /// Its alignment in bytes: for a pointer, that of the pointer itself and not of its target.
    pub align: u64,
}
