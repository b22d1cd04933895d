//! Adding instructions.

use std::ffi::c_char;

use super::api::*;
use super::handles::Builder;
use super::{Block, Function, Module, Opcode, Ordering, Predicate, Static, Type, Value, c_string};

const UNNAMED: *const c_char = c"".as_ptr();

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
    fn builder(self) -> Builder {
        let builder = self.module.builder;
        let location = match self.place {
            Place::Before(next) => {
                llvm!(LLVMPositionBuilderBefore(builder, next.instruction()));
                next.locations().next()
            }
            Place::AtEndOf(block) => {
                llvm!(LLVMPositionBuilderAtEnd(builder, block));
                None
            }
        };
        llvm!(LLVMSetCurrentDebugLocation2(builder, location));
        builder
    }

    pub fn call(self, function: Function, arguments: &[Value]) -> Value {
        let call = self.call_as(function.contents_type(), function.value(), arguments);
        // LLVM wants a line for each call, and its neighbour may have none. Line 0 means "unknown".
        let scope = llvm!(LLVMGetSubprogram(call.function().expect("it is an instruction")));
        if let (None, Some(scope)) = (call.locations().next(), scope) {
            let context = self.module.context;
            call.set_location(Some(llvm!(LLVMDIBuilderCreateDebugLocation(
                context, 0, 0, scope, None
            ))));
        }
        call
    }

    /// Calls the same function as `call`, at its line, but with other arguments and none of its attributes.
    pub fn call_like(self, call: Value, arguments: &[Value]) -> Value {
        let new = self.call(call.callee().expect("it calls a function"), arguments);
        llvm!(LLVMSetInstructionCallConv(new.call(), LLVMGetInstructionCallConv(call.call())));
        new.set_location(call.locations().next());
        new
    }

    fn call_as(self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        let (start, count) = (arguments.as_ptr(), arguments.len() as u32);
        *llvm!(LLVMBuildCall2(self.builder(), signature, callee, start, count, UNNAMED))
    }

    /// Calls one of LLVM's own functions.
    pub fn intrinsic(self, name: &str, result: Option<Type>, arguments: &[Value]) -> Value {
        let intrinsic = self.module.function(name).unwrap_or_else(|| {
            let signature = self.signature(result, arguments);
            llvm!(LLVMAddFunction(self.module.module, c_string(name).as_ptr(), signature))
        });
        self.call(intrinsic, arguments)
    }

    fn signature(self, result: Option<Type>, arguments: &[Value]) -> Type {
        let result = result.unwrap_or(llvm!(LLVMVoidTypeInContext(self.module.context)));
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.type_of()));
        llvm!(LLVMFunctionType(result, types.as_ptr(), types.len() as u32, 0))
    }

    /// Whether a generic pointer points into the thread's own stack.
    pub fn is_local(self, pointer: Value) -> Value {
        self.intrinsic("llvm.nvvm.isspacep.local", Some(self.module.integer_type(1)), &[pointer])
    }

    pub fn binary(self, opcode: Opcode, left: Value, right: Value) -> Value {
        let is_binary = (Opcode::Add as i32..=Opcode::Xor as i32).contains(&(opcode as i32));
        assert!(is_binary && left.type_of() == right.type_of(), "it takes two values of one type");
        llvm!(LLVMBuildBinOp(self.builder(), opcode as i32, left, right, UNNAMED))
    }

    /// A constant of 64 bits.
    pub fn number(self, value: u64) -> Value {
        self.module.integer(64, value)
    }

    pub fn negate(self, value: Value) -> Value {
        let bits = value.integer_bits().expect("it is an integer");
        self.binary(Opcode::Subtract, self.module.integer(bits, 0), value)
    }

    pub fn not(self, value: Value) -> Value {
        let bits = value.integer_bits().expect("it is an integer");
        self.binary(Opcode::Xor, value, self.negate(self.module.integer(bits, 1)))
    }

    pub fn resize(self, value: Value, bits: u32, is_signed: bool) -> Value {
        assert!(value.integer_bits().is_some(), "it is an integer");
        let to = self.module.integer_type(bits);
        llvm!(LLVMBuildIntCast2(self.builder(), value, to, is_signed.into(), UNNAMED))
    }

    /// The same bits as another type.
    pub fn reinterpret(self, value: Value, to: Type) -> Value {
        llvm!(LLVMBuildBitCast(self.builder(), value, to, UNNAMED))
    }

    pub fn element(self, vector: Value, index: u64) -> Value {
        llvm!(LLVMBuildExtractElement(self.builder(), vector, self.number(index), UNNAMED))
    }

    pub fn field(self, of: Value, index: u32) -> Value {
        llvm!(LLVMBuildExtractValue(self.builder(), of, index, UNNAMED))
    }

    /// A vector of two.
    pub fn pair(self, values: [Value; 2]) -> Value {
        let empty = values[0].type_of().vector(2).undefined();
        (0..).zip(values).fold(empty, |vector, (index, value)| {
            llvm!(LLVMBuildInsertElement(
                self.builder(),
                vector,
                value,
                self.number(index),
                UNNAMED
            ))
        })
    }

    /// Moves a pointer by a number of bytes.
    pub fn offset(self, pointer: Value, bytes: u64) -> Value {
        let (byte, bytes) = (self.module.integer_type(8), self.number(bytes));
        llvm!(LLVMBuildGEP2(self.builder(), byte, pointer, &bytes, 1, UNNAMED))
    }

    pub fn to_float(self, integer: Value, to: Type, is_signed: bool) -> Value {
        let opcode = if is_signed { Opcode::SignedToFloat } else { Opcode::UnsignedToFloat };
        llvm!(LLVMBuildCast(self.builder(), opcode as i32, integer, to, UNNAMED))
    }

    /// A pointer's address. An integer stays as it is.
    pub fn as_number(self, value: Value) -> Value {
        if value.address_space().is_none() {
            return value;
        }
        llvm!(LLVMBuildPtrToInt(self.builder(), value, self.module.integer_type(64), UNNAMED))
    }

    pub fn compare(self, predicate: Predicate, left: Value, right: Value) -> Value {
        assert!(left.type_of() == right.type_of(), "it takes two values of one type");
        llvm!(LLVMBuildICmp(self.builder(), predicate as i32, left, right, UNNAMED))
    }

    pub fn select(self, test: Value, yes: Value, no: Value) -> Value {
        llvm!(LLVMBuildSelect(self.builder(), test, yes, no, UNNAMED))
    }

    /// `left` if the comparison holds, and else `right`: the lesser or the greater.
    pub fn choose(self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.select(self.compare(predicate, left, right), left, right)
    }

    pub fn all(self, tests: impl IntoIterator<Item = Value>) -> Value {
        tests
            .into_iter()
            .fold(self.module.integer(1, 1), |all, test| self.binary(Opcode::And, test, all))
    }

    /// The pair that `exchange`, a `cmpxchg`, would give: the old value, and whether it was replaced.
    pub fn result_like(self, exchange: Value, old: Value, succeeded: Value) -> Value {
        let empty = exchange.checked(&[Opcode::CompareExchange]).type_of().undefined();
        let half = llvm!(LLVMBuildInsertValue(self.builder(), empty, old, 0, UNNAMED));
        llvm!(LLVMBuildInsertValue(self.builder(), half, succeeded, 1, UNNAMED))
    }

    /// LLVM lets a value that is never used be undefined. This makes it some value, fit to be used.
    pub fn freeze(self, value: Value) -> Value {
        llvm!(LLVMBuildFreeze(self.builder(), value, UNNAMED))
    }

    pub fn jump(self, to: Block) {
        llvm!(LLVMBuildBr(self.builder(), to));
    }

    pub fn branch(self, test: Value, yes: Block, no: Block) {
        llvm!(LLVMBuildCondBr(self.builder(), test, yes, no));
    }

    /// The copy has the same operands. It drops the metadata that is true of the original alone.
    pub fn copy(self, original: Value) -> Value {
        let copy = llvm!(LLVMInstructionClone(original.instruction()));
        llvm!(LLVMInsertIntoBuilder(self.builder(), copy));
        copy.set_location(original.locations().next());
        for name in ["noalias", "alias.scope", "llvm.loop"] {
            self.module.set_metadata(*copy, name, None);
        }
        *copy
    }

    /// Moves an instruction here.
    pub fn take(self, moved: Value) {
        let location = moved.locations().next();
        llvm!(LLVMInstructionRemoveFromParent(moved.instruction()));
        llvm!(LLVMInsertIntoBuilder(self.builder(), moved.instruction()));
        moved.set_location(location);
    }

    /// A line of PTX that touches no register and no memory, and that LLVM leaves where it is.
    pub fn effect(self, text: &str) {
        self.assembly(None, text, "", &[]);
    }

    pub fn phi(self, of: Type) -> Value {
        llvm!(LLVMBuildPhi(self.builder(), of, UNNAMED))
    }

    pub fn fence(self, ordering: Ordering) {
        llvm!(LLVMBuildFence(self.builder(), ordering as i32, 0, UNNAMED));
    }

    /// Empty inline assembly that the optimizer may move no memory access across.
    pub fn compiler_fence(self) {
        self.assembly(None, "", "~{memory}", &[]);
    }

    /// A copy of a pointer or a 64-bit integer, whose value LLVM does not know.
    pub fn opaque(self, value: Value) -> Value {
        self.assembly(Some(value.type_of()), "mov.u64 $0, $1;", "=l,l", &[value])
    }

    /// A copy of `test`, whose meaning LLVM does not know.
    pub fn opaque_test(self, test: Value) -> Value {
        self.assembly(Some(test.type_of()), "mov.pred $0, $1;", "=b,b", &[test])
    }

    /// Inline assembly that stays behind the branches before it, as a load must.
    pub fn loading_assembly(
        self,
        result: Type,
        text: &str,
        constraints: &str,
        inputs: &[Value],
    ) -> Value {
        self.any_assembly(Some(result), text, constraints, inputs, true)
    }

    /// Inline assembly. With a result it is pure, and without one LLVM keeps it for its effect.
    pub fn assembly(
        self,
        result: Option<Type>,
        text: &str,
        constraints: &str,
        inputs: &[Value],
    ) -> Value {
        self.any_assembly(result, text, constraints, inputs, result.is_none())
    }

    fn any_assembly(
        self,
        result: Option<Type>,
        text: &str,
        constraints: &str,
        inputs: &[Value],
        has_effect: bool,
    ) -> Value {
        let of = self.signature(result, inputs);
        let assembly = llvm!(LLVMGetInlineAsm(
            of,
            text.as_ptr(),
            text.len(),
            constraints.as_ptr(),
            constraints.len(),
            has_effect.into(),
            0,
            0,
            0
        ));
        self.call_as(of, assembly, inputs)
    }

    pub fn load(self, of: Type, address: Value) -> Value {
        llvm!(LLVMBuildLoad2(self.builder(), of, address, UNNAMED))
    }

    pub fn store(self, value: Value, address: Value) -> Value {
        let store = llvm!(LLVMBuildStore(self.builder(), value, address));
        // The store has the alignment of its type, and a static may state a lesser one.
        let stated = address.as_static().map(|to: Static| llvm!(LLVMGetAlignment(to.value())));
        if let Some(bytes @ 1..) = stated {
            llvm!(LLVMSetAlignment(store, bytes));
        }
        store
    }
}
