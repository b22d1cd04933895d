//! Adding instructions.

use std::ptr;

use super::{Block, Module, Opcode, Ordering, Predicate, Type, Value};
use crate::lower::api::*;

/// A place at which to add instructions. Those on constants give a constant, and add nothing.
#[derive(Clone, Copy)]
pub struct Insertion<'m> {
    pub(super) module: &'m Module,
    pub(super) place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Before(Value),
    AtEndOf(Block),
}

impl Insertion<'_> {
    fn builder(self) -> Ref {
        let builder = self.module.builder;
        let location = match self.place {
            Place::Before(instruction) => {
                llvm!(LLVMPositionBuilderBefore(builder, instruction.0));
                llvm!(LLVMInstructionGetDebugLoc(instruction.0))
            }
            Place::AtEndOf(block) => {
                llvm!(LLVMPositionBuilderAtEnd(builder, block.0));
                ptr::null_mut()
            }
        };
        llvm!(LLVMSetCurrentDebugLocation2(builder, location));
        builder
    }

    pub fn call(self, function: Value, arguments: &[Value]) -> Value {
        let call = self.call_as(function.contents_type().0, function.0, arguments);
        // LLVM wants a line for each call, and its neighbour may have none. Line 0 means "unknown".
        let scope = llvm!(LLVMGetSubprogram(call.function().expect("it is an instruction").0));
        if call.locations().next().is_none() && !scope.is_null() {
            let (context, inlined_at) = (self.module.context, ptr::null_mut());
            let unknown = llvm!(LLVMDIBuilderCreateDebugLocation(context, 0, 0, scope, inlined_at));
            llvm!(LLVMInstructionSetDebugLoc(call.0, unknown));
        }
        call
    }

    /// Calls the same function as `call`, at its line, but with other arguments and none of its attributes.
    pub fn call_like(self, call: Value, arguments: &[Value]) -> Value {
        let new = self.call(call.callee().expect("it calls a function"), arguments);
        llvm!(LLVMSetInstructionCallConv(new.0, LLVMGetInstructionCallConv(call.0)));
        llvm!(LLVMInstructionSetDebugLoc(new.0, LLVMInstructionGetDebugLoc(call.0)));
        new
    }

    fn call_as(self, signature: Ref, callee: Ref, arguments: &[Value]) -> Value {
        let arguments = Vec::from_iter(arguments.iter().map(|value| value.0));
        Value(llvm!(LLVMBuildCall2(
            self.builder(),
            signature,
            callee,
            arguments.as_ptr(),
            arguments.len() as u32,
            c"".as_ptr()
        )))
    }

    pub fn binary(self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.builder(), opcode as i32, left.0, right.0, c"".as_ptr())))
    }

    /// A constant of 64 bits.
    pub fn number(self, value: u64) -> Value {
        self.module.integer(64, value)
    }

    pub fn negate(self, value: Value) -> Value {
        let bits = value.integer_bits().expect("it is an integer");
        self.binary(Opcode::Subtract, self.module.integer(bits, 0), value)
    }

    pub fn resize(self, value: Value, bits: u32, is_signed: bool) -> Value {
        let to = llvm!(LLVMIntTypeInContext(self.module.context, bits));
        Value(llvm!(LLVMBuildIntCast2(self.builder(), value.0, to, is_signed.into(), c"".as_ptr())))
    }

    /// A pointer's address. An integer stays as it is.
    pub fn as_number(self, value: Value) -> Value {
        if value.address_space().is_none() {
            return value;
        }
        let to = self.number(0).type_of();
        Value(llvm!(LLVMBuildPtrToInt(self.builder(), value.0, to.0, c"".as_ptr())))
    }

    pub fn compare(self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.builder(), predicate as i32, left.0, right.0, c"".as_ptr())))
    }

    /// `left` if the comparison holds, and else `right`: the lesser or the greater.
    pub fn choose(self, predicate: Predicate, left: Value, right: Value) -> Value {
        let test = self.compare(predicate, left, right);
        Value(llvm!(LLVMBuildSelect(self.builder(), test.0, left.0, right.0, c"".as_ptr())))
    }

    pub fn all(self, tests: impl IntoIterator<Item = Value>) -> Value {
        tests
            .into_iter()
            .fold(self.module.integer(1, 1), |all, test| self.binary(Opcode::And, test, all))
    }

    /// LLVM lets a value that is never used be undefined. This makes it some value, fit to be used.
    pub fn freeze(self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.builder(), value.0, c"".as_ptr())))
    }

    pub fn jump(self, to: Block) {
        llvm!(LLVMBuildBr(self.builder(), to.0));
    }

    pub fn branch(self, test: Value, yes: Block, no: Block) {
        llvm!(LLVMBuildCondBr(self.builder(), test.0, yes.0, no.0));
    }

    /// The copy has the same operands. It drops the notes that are true of the original alone.
    pub fn copy(self, original: Value) -> Value {
        let copy = llvm!(LLVMInstructionClone(original.0));
        llvm!(LLVMInsertIntoBuilder(self.builder(), copy));
        llvm!(LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(original.0)));
        for note in ["noalias", "alias.scope", "llvm.loop"] {
            let kind = llvm!(LLVMGetMDKindIDInContext(
                self.module.context,
                note.as_ptr(),
                note.len() as u32
            ));
            llvm!(LLVMSetMetadata(copy, kind, ptr::null_mut()));
        }
        Value(copy)
    }

    /// Moves an instruction here.
    pub fn take(self, instruction: Value) {
        let location = llvm!(LLVMInstructionGetDebugLoc(instruction.0));
        llvm!(LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(LLVMInsertIntoBuilder(self.builder(), instruction.0));
        llvm!(LLVMInstructionSetDebugLoc(instruction.0, location));
    }

    /// A line of PTX that touches no register and no memory, and that LLVM leaves where it is.
    pub fn effect(self, text: &str) {
        self.assembly(llvm!(LLVMVoidTypeInContext(self.module.context)), text, "", &[], true);
    }

    pub fn phi(self, of: Type) -> Value {
        Value(llvm!(LLVMBuildPhi(self.builder(), of.0, c"".as_ptr())))
    }

    pub fn fence(self, ordering: Ordering) {
        llvm!(LLVMBuildFence(self.builder(), ordering as i32, 0, c"".as_ptr()));
    }

    /// Empty inline assembly that the optimizer may move no memory access across.
    pub fn compiler_fence(self) {
        let nothing = llvm!(LLVMVoidTypeInContext(self.module.context));
        self.assembly(nothing, "", "~{memory}", &[], true);
    }

    /// A copy of a pointer or a 64-bit integer, whose value LLVM does not know.
    pub fn opaque(self, value: Value) -> Value {
        self.assembly(value.type_of().0, "mov.u64 $0, $1;", "=l,l", &[value], false)
    }

    /// A copy of `test`, whose meaning LLVM does not know.
    pub fn opaque_test(self, test: Value) -> Value {
        self.assembly(test.type_of().0, "mov.pred $0, $1;", "=b,b", &[test], false)
    }

    /// A difference of 32 or 64 bits that only the driver recognizes as one.
    pub fn opaque_subtract(self, left: Value, right: Value) -> Value {
        let (text, constraints) = match left.integer_bits() {
            Some(32) => ("sub.s32 $0, $1, $2;", "=r,r,n"),
            _ => ("sub.s64 $0, $1, $2;", "=l,l,n"),
        };
        self.assembly(left.type_of().0, text, constraints, &[left, right], false)
    }

    fn assembly(
        self,
        result: Ref,
        text: &str,
        constraints: &str,
        inputs: &[Value],
        has_effects: bool,
    ) -> Value {
        let types = Vec::from_iter(inputs.iter().map(|input| input.type_of().0));
        let of = llvm!(LLVMFunctionType(result, types.as_ptr(), types.len() as u32, 0));
        let assembly = llvm!(LLVMGetInlineAsm(
            of,
            text.as_ptr(),
            text.len(),
            constraints.as_ptr(),
            constraints.len(),
            has_effects.into(),
            0,
            0,
            0
        ));
        self.call_as(of, assembly, inputs)
    }

    pub fn load(self, global: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(
            self.builder(),
            LLVMGlobalGetValueType(global.0),
            global.0,
            c"".as_ptr()
        )))
    }

    pub fn store(self, value: Value, global: Value) {
        let store = llvm!(LLVMBuildStore(self.builder(), value.0, global.0));
        // A static that states no alignment has that of its type, as the store now does.
        if let bytes @ 1.. = llvm!(LLVMGetAlignment(global.0)) {
            llvm!(LLVMSetAlignment(store, bytes));
        }
    }
}
