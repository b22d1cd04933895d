//! Loads, stores and the addresses that they use.

use super::api::*;
use super::handles::Instruction;
use super::{Module, Opcode, Ordering, Type, Value, attribute_kind};

/// The threads among which an atomic access is atomic.
#[derive(Clone, Copy)]
pub enum Scope {
    /// A cell's `get` or `set`. Only the lowering knows this scope, and a pass replaces it.
    Cell,
    Block,
    Device,
}

impl Value {
    fn access(self) -> Instruction {
        self.checked(&[Opcode::Load, Opcode::Store])
    }

    /// The address and the type, if it is a load or a store.
    pub fn as_access(self) -> Option<(Value, Type)> {
        let load = self.operands_if(Opcode::Load).map(|[address]| (address, self.type_of()));
        load.or(self.operands_if(Opcode::Store).map(|[value, address]| (address, value.type_of())))
    }

    /// Whether a load or a store is neither atomic nor volatile.
    pub fn is_plain(self) -> bool {
        llvm!(LLVMGetOrdering(self.access())) == Ordering::NotAtomic as i32
            && llvm!(LLVMGetVolatile(self.access())) == 0
    }

    fn with_alignment(self) -> Value {
        if self.as_static().is_none() {
            self.checked(&[Opcode::Load, Opcode::Store, Opcode::Local]);
        }
        self
    }

    /// Of a load, a store, a local variable or a static, in bytes.
    pub fn alignment(self) -> u64 {
        llvm!(LLVMGetAlignment(self.with_alignment())).into()
    }

    pub fn set_alignment(self, bytes: u64) {
        assert!(bytes.is_power_of_two(), "an alignment is a power of two");
        llvm!(LLVMSetAlignment(self.with_alignment(), bytes as u32));
    }

    /// The alignment that a call states for the pointer that is its argument `index`.
    pub fn argument_alignment(self, index: u32) -> u64 {
        let stated =
            llvm!(LLVMGetCallSiteEnumAttribute(self.call(), index + 1, attribute_kind("align")));
        stated.map_or(1, |stated| llvm!(LLVMGetEnumAttributeValue(stated)))
    }
}

impl Module {
    /// The pointer, the index and the size of an element, if it moves a pointer by a number of elements.
    pub fn as_element_offset(&self, value: Value) -> Option<(Value, Value, u64)> {
        let [pointer, index] =
            value.operands_if(Opcode::Offset).filter(|_| value.operand_count() == 2)?;
        let unit = llvm!(LLVMGetGEPSourceElementType(value.instruction()));
        (index.integer_bits() == Some(64)).then(|| (pointer, index, self.size_of(unit)))
    }

    fn scope_number(&self, name: &str) -> u32 {
        llvm!(LLVMGetSyncScopeID(self.context, name.as_ptr(), name.len()))
    }

    /// Makes a load or a store a relaxed atomic one, or with `None` a plain one.
    pub fn set_scope(&self, access: Value, scope: Option<Scope>) {
        let (ordering, name) = match scope {
            None => (Ordering::NotAtomic, ""),
            Some(Scope::Cell) => (Ordering::Relaxed, "cell"),
            Some(Scope::Block) => (Ordering::Relaxed, "block"),
            Some(Scope::Device) => (Ordering::Relaxed, "device"),
        };
        // Only an atomic access can be given a scope.
        llvm!(LLVMSetOrdering(access.access(), Ordering::Relaxed as i32));
        llvm!(LLVMSetAtomicSyncScopeID(access.access(), self.scope_number(name)));
        llvm!(LLVMSetOrdering(access.access(), ordering as i32));
    }

    /// Whether it is a load or a store of [`Scope::Cell`].
    pub fn is_cell_access(&self, value: Value) -> bool {
        value.as_access().is_some()
            && llvm!(LLVMGetOrdering(value.access())) != Ordering::NotAtomic as i32
            && llvm!(LLVMGetAtomicSyncScopeID(value.access())) == self.scope_number("cell")
    }
}
