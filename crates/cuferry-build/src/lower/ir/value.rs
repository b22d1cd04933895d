//! What every value can be asked.

use super::api::*;
use super::{Function, Global, Static, Type, Value, list, text};

impl Type {
    pub fn vector(self, count: u32) -> Self {
        llvm!(LLVMVectorType(self, count))
    }

    pub fn undefined(self) -> Value {
        llvm!(LLVMGetUndef(self))
    }

    pub fn integer_bits(self) -> Option<u32> {
        const INTEGER: i32 = 8;
        (llvm!(LLVMGetTypeKind(self)) == INTEGER).then(|| llvm!(LLVMGetIntTypeWidth(self)))
    }
}

impl Value {
    pub fn name(self) -> String {
        let mut len = 0;
        let start = llvm!(LLVMGetValueName2(self, &mut len));
        text(start, len)
    }

    pub fn users(self) -> Vec<Value> {
        list(llvm!(LLVMGetFirstUse(self)), LLVMGetNextUse)
            .map(|of| llvm!(LLVMGetUser(of)))
            .collect()
    }

    pub fn redirect_uses_to(self, new: Value) {
        assert!(self != new && self.type_of() == new.type_of(), "it is another value of this type");
        llvm!(LLVMReplaceAllUsesWith(self, new));
    }

    /// What an instruction works on, or what a constant is made of.
    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn operand(self, index: u32) -> Value {
        assert!(index < self.operand_count(), "there is no operand {index}");
        llvm!(LLVMGetOperand(self, index))
    }

    pub fn operand_count(self) -> u32 {
        llvm!(LLVMIsAUser(self)).map_or(0, |user| llvm!(LLVMGetNumOperands(user)) as u32)
    }

    pub fn as_function(self) -> Option<Function> {
        llvm!(LLVMIsAFunction(self))
    }

    pub fn as_static(self) -> Option<Static> {
        llvm!(LLVMIsAGlobalVariable(self))
    }

    /// Whether it is worked out at run time: an instruction or a parameter.
    pub fn is_variable(self) -> bool {
        self.block().is_some() || llvm!(LLVMIsAArgument(self)).is_some()
    }

    /// The functions and statics whose addresses a constant holds.
    pub fn addresses(self) -> Vec<Global> {
        match llvm!(LLVMIsAGlobalValue(self)) {
            Some(global) => vec![global],
            None if llvm!(LLVMIsAConstant(self)).is_none() => Vec::new(),
            None => self.operands().flat_map(Value::addresses).collect(),
        }
    }

    /// Whether it is a constant pointer to nothing: null, or another plain number.
    pub fn is_integer_as_pointer(self) -> bool {
        self.address_space() == Some(0)
            && llvm!(LLVMIsAConstant(self)).is_some()
            && llvm!(LLVMIsAUndefValue(self)).is_none()
            && self.addresses().is_empty()
    }

    /// `None` unless it is a pointer. Space 0 is the generic one, which can point anywhere.
    pub fn address_space(self) -> Option<u32> {
        const POINTER: i32 = 12;
        let of = self.type_of();
        (llvm!(LLVMGetTypeKind(of)) == POINTER).then(|| llvm!(LLVMGetPointerAddressSpace(of)))
    }

    pub fn type_of(self) -> Type {
        llvm!(LLVMTypeOf(self))
    }

    /// The value of a constant of up to 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        self.is_small_constant().then(|| llvm!(LLVMConstIntGetZExtValue(self)))
    }

    pub fn as_signed(self) -> Option<i64> {
        self.is_small_constant().then(|| llvm!(LLVMConstIntGetSExtValue(self)))
    }

    fn is_small_constant(self) -> bool {
        llvm!(LLVMIsAConstantInt(self)).is_some()
            && self.integer_bits().is_some_and(|bits| bits <= 64)
    }

    pub fn integer_bits(self) -> Option<u32> {
        self.type_of().integer_bits()
    }

    /// Whether it is an `f16`.
    pub fn is_half(self) -> bool {
        llvm!(LLVMGetTypeKind(LLVMTypeOf(self))) == 1
    }

    /// The width of an `f32` or `f64`.
    pub fn float_bits(self) -> Option<u32> {
        match llvm!(LLVMGetTypeKind(LLVMTypeOf(self))) {
            2 => Some(32),
            3 => Some(64),
            _ => None,
        }
    }
}
