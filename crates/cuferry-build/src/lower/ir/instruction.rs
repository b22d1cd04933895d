//! Instructions, and their places in the source.

use std::ffi::c_uint;
use std::path::PathBuf;

use super::api::*;
use super::handles::Instruction;
use super::{
    Block, Function, Location, Opcode, Ordering, Predicate, Type, Update, Value, WHOLE_FUNCTION,
    attribute_kind, list, text,
};

const WRAPPING: [Opcode; 4] = [Opcode::Add, Opcode::Subtract, Opcode::Multiply, Opcode::ShiftLeft];
const NO_SIGNED_ZEROS: c_uint = 1 << 3;
const CONTRACT: c_uint = 1 << 5;

impl Value {
    pub(super) fn instruction(self) -> Instruction {
        llvm!(LLVMIsAInstruction(self)).expect("it is an instruction")
    }

    /// LLVM's own accessors do not check the kind of an instruction.
    pub(super) fn checked(self, opcodes: &[Opcode]) -> Instruction {
        assert!(self.is_any(opcodes), "it is another kind of instruction");
        self.instruction()
    }

    /// False for what is no instruction.
    pub fn is(self, opcode: Opcode) -> bool {
        self.is_any(&[opcode])
    }

    /// Which of `opcodes` it has.
    pub fn opcode_among(self, opcodes: &[Opcode]) -> Option<Opcode> {
        let number = llvm!(LLVMGetInstructionOpcode(LLVMIsAInstruction(self)?));
        opcodes.iter().copied().find(|&opcode| opcode as i32 == number)
    }

    pub fn is_any(self, opcodes: &[Opcode]) -> bool {
        self.opcode_among(opcodes).is_some()
    }

    /// The block that holds this, if it is an instruction.
    pub fn block(self) -> Option<Block> {
        llvm!(LLVMGetInstructionParent(LLVMIsAInstruction(self)?))
    }

    /// The function that holds this, if it is an instruction.
    pub fn function(self) -> Option<Function> {
        self.block().map(Block::function)
    }

    /// The instruction after this one, which does not end its block.
    pub fn next(self) -> Value {
        *llvm!(LLVMGetNextInstruction(self.instruction())).expect("it is no terminator")
    }

    pub fn set_operand(self, index: u32, value: Value) {
        assert!(index < self.operand_count(), "there is no operand {index}");
        llvm!(LLVMSetOperand(self.instruction(), index, value));
    }

    /// Its first operands, if it is such an instruction.
    pub fn operands_if<const N: usize>(self, opcode: Opcode) -> Option<[Value; N]> {
        self.is(opcode).then(|| std::array::from_fn(|index| self.operand(index as u32)))
    }

    /// The pointer and the distance, if it moves a pointer by a number of bytes.
    pub fn as_byte_offset(self) -> Option<[Value; 2]> {
        (self.is(Opcode::Offset) && self.operand_count() == 2).then_some(())?;
        let (pointer, bytes) = (self.operand(0), self.operand(1));
        let unit = llvm!(LLVMGetGEPSourceElementType(self.instruction()));
        (unit.integer_bits() == Some(8) && bytes.integer_bits() == Some(64))
            .then_some([pointer, bytes])
    }

    /// Its first arguments, if it calls a function whose name starts with `prefix`.
    pub fn arguments_if<const N: usize>(self, prefix: &str) -> Option<[Value; N]> {
        self.callee()?.name().starts_with(prefix).then(|| self.operands_if(Opcode::Call))?
    }

    pub fn predicate(self) -> Predicate {
        let number = llvm!(LLVMGetICmpPredicate(self.checked(&[Opcode::Compare])));
        Predicate::from_number(number).expect("it compares integers")
    }

    /// Whether integer arithmetic is known not to wrap as unsigned numbers.
    pub fn cannot_wrap(self) -> bool {
        llvm!(LLVMGetNUW(self.checked(&WRAPPING))) != 0
    }

    /// Whether the sides of an `or` have no bit in common, so that it adds them.
    pub fn is_disjoint(self) -> bool {
        llvm!(LLVMGetIsDisjoint(self.checked(&[Opcode::Or]))) != 0
    }

    /// Whether the operand of this zero extension has its top bit clear.
    pub fn is_never_negative(self) -> bool {
        llvm!(LLVMGetNNeg(self.checked(&[Opcode::ZeroExtend]))) != 0
    }

    pub(super) fn call(self) -> Instruction {
        self.checked(&[Opcode::Call])
    }

    fn called(self) -> Option<Value> {
        self.is(Opcode::Call).then(|| llvm!(LLVMGetCalledValue(self.call())))
    }

    /// The function that this calls, if it is a direct call.
    pub fn callee(self) -> Option<Function> {
        self.called()?.as_function()
    }

    /// The text that this runs, if it is inline assembly.
    pub fn assembly(self) -> Option<String> {
        let mut len = 0;
        let start = llvm!(LLVMGetInlineAsmAsmString(LLVMIsAInlineAsm(self.called()?)?, &mut len));
        Some(text(start, len))
    }

    /// Whether this calls a function through a pointer.
    pub fn is_indirect_call(self) -> bool {
        self.is(Opcode::Call) && self.callee().is_none() && self.assembly().is_none()
    }

    /// The signature of what a call calls.
    pub fn callee_type(self) -> Type {
        llvm!(LLVMGetCalledFunctionType(self.call()))
    }

    /// Whether a call may wait for other threads.
    pub fn is_convergent(self) -> bool {
        let kind = attribute_kind("convergent");
        llvm!(LLVMGetCallSiteEnumAttribute(self.call(), WHOLE_FUNCTION, kind)).is_some()
            || self.callee().is_some_and(|callee| callee.has_attribute("convergent"))
    }

    pub fn remove_call_attribute(self, name: &str) {
        llvm!(LLVMRemoveCallSiteEnumAttribute(self.call(), WHOLE_FUNCTION, attribute_kind(name)));
    }

    /// The type and the alignment of a local variable.
    pub fn local_layout(self) -> (Type, u64) {
        let local = self.checked(&[Opcode::Local]);
        (llvm!(LLVMGetAllocatedType(local)), llvm!(LLVMGetAlignment(*local)).into())
    }

    /// The value that a phi takes from each block.
    pub fn incoming(self) -> impl Iterator<Item = (Block, Value)> {
        let phi = self.checked(&[Opcode::Phi]);
        let from = move |index| llvm!(LLVMGetIncomingBlock(phi, index));
        (0..self.operand_count()).map(move |index| (from(index), self.operand(index)))
    }

    /// What a phi takes from `block`.
    pub fn from(self, block: Block) -> Option<Value> {
        self.incoming().find(|&(from, _)| from == block).map(|(_, value)| value)
    }

    pub fn add_incoming(self, from: Block, value: Value) {
        llvm!(LLVMAddIncoming(self.checked(&[Opcode::Phi]), &value, &from, 1));
    }

    /// LLVM keeps fast-math flags on these.
    fn float_operation(self) -> Instruction {
        use Opcode::*;
        assert!(self.float_bits().is_some() || !self.is(Call), "the call gives a float");
        self.checked(&[FloatAdd, FloatSubtract, FloatMultiply, Call])
    }

    fn has_float_flag(self, flag: c_uint) -> bool {
        llvm!(LLVMGetFastMathFlags(self.float_operation())) & flag != 0
    }

    /// Whether a call gives a float, and has the `nsz` flag.
    pub fn ignores_sign_of_zero(self) -> bool {
        self.float_bits().is_some() && self.has_float_flag(NO_SIGNED_ZEROS)
    }

    /// Whether float arithmetic has the `contract` flag.
    pub fn may_fuse(self) -> bool {
        self.has_float_flag(CONTRACT)
    }

    pub fn allow_fusing(self) {
        let operation = self.float_operation();
        llvm!(LLVMSetFastMathFlags(operation, LLVMGetFastMathFlags(operation) | CONTRACT));
    }

    /// What this does to memory, if it is one of `core`'s atomic updates.
    pub fn atomic_update(self) -> Option<Update> {
        use Update::*;
        let all = [
            Swap,
            Add,
            Subtract,
            And,
            Nand,
            Or,
            Xor,
            SignedMax,
            SignedMin,
            UnsignedMax,
            UnsignedMin,
        ];
        let update = self.is(Opcode::AtomicUpdate).then(|| self.instruction())?;
        all.into_iter().find(|&known| known as i32 == llvm!(LLVMGetAtomicRMWBinOp(update)))
    }

    /// That of an access that is not atomic counts as relaxed. A compare-exchange that is relaxed when it
    /// succeeds gives the ordering of its failure.
    pub fn ordering(self) -> Ordering {
        let ordering = match self.is(Opcode::CompareExchange) {
            true => match llvm!(LLVMGetCmpXchgSuccessOrdering(self.instruction())) {
                success if success != Ordering::Relaxed as i32 => success,
                _ => llvm!(LLVMGetCmpXchgFailureOrdering(self.instruction())),
            },
            false => llvm!(LLVMGetOrdering(self.checked(&[
                Opcode::AtomicUpdate,
                Opcode::Load,
                Opcode::Store
            ]))),
        };
        let stronger = [Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
        stronger.into_iter().find(|&known| known as i32 == ordering).unwrap_or(Ordering::Relaxed)
    }

    pub fn set_ordering(self, ordering: Ordering) {
        llvm!(LLVMSetOrdering(self.checked(&[Opcode::AtomicUpdate]), ordering as i32));
    }

    /// Whether a fence orders only what the compiler does, as `compiler_fence` does.
    pub fn is_single_thread(self) -> bool {
        llvm!(LLVMIsAtomicSingleThread(self.checked(&[Opcode::Fence]))) != 0
    }

    /// Its own place in the source, and then each call that it was inlined through.
    pub fn locations(self) -> impl Iterator<Item = Location> {
        list(llvm!(LLVMInstructionGetDebugLoc(self.instruction())), LLVMDILocationGetInlinedAt)
    }

    pub fn set_location(self, location: Option<Location>) {
        llvm!(LLVMInstructionSetDebugLoc(self.instruction(), location));
    }

    /// # Safety
    /// Nothing uses the instruction, and it is not used again.
    pub unsafe fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.instruction()));
    }

    /// # Safety
    /// The instruction is not used again.
    pub unsafe fn replace(self, new: Value) {
        self.redirect_uses_to(new);
        // SAFETY: its uses have just gone.
        unsafe { self.erase() }
    }
}

impl Location {
    pub fn line(self) -> u32 {
        llvm!(LLVMDILocationGetLine(self))
    }

    pub fn file(self) -> String {
        let file = llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(self)));
        let parts = [LLVMDIFileGetDirectory, LLVMDIFileGetFilename].into_iter().filter_map(|get| {
            let mut len = 0;
            let start = llvm!(get(file?, &mut len));
            Some(text(start, len as usize))
        });
        // Callers look for folders in it, in the same way on every system.
        PathBuf::from_iter(parts).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
