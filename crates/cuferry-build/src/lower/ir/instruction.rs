//! Instructions, the blocks that hold them, and their places in the source.

use std::ffi::c_uint;
use std::path::PathBuf;

use super::{Opcode, Ordering, Predicate, Type, Value, WHOLE_FUNCTION, attribute_kind, list, text};
use crate::lower::api::*;

const NO_SIGNED_ZEROS: c_uint = 1 << 3;
const CONTRACT: c_uint = 1 << 5;

impl Value {
    /// The block that holds this, if it is an instruction.
    pub fn block(self) -> Option<Block> {
        let is_instruction = !llvm!(LLVMIsAInstruction(self.0)).is_null();
        is_instruction.then(|| Block(llvm!(LLVMGetInstructionParent(self.0))))
    }

    /// The function that holds this, if it is an instruction.
    pub fn function(self) -> Option<Value> {
        self.block().map(|block| Value(llvm!(LLVMGetBasicBlockParent(block.0))))
    }

    /// The instruction after this one, which does not end its block.
    pub fn next(self) -> Value {
        Value(llvm!(LLVMGetNextInstruction(self.0)))
    }

    /// Its first operands, if it is such an instruction.
    pub fn operands_if<const N: usize>(self, opcode: Opcode) -> Option<[Value; N]> {
        self.is(opcode).then(|| std::array::from_fn(|index| self.operand(index as u32)))
    }

    /// The pointer and the distance, if it moves a pointer by a number of bytes.
    pub fn as_byte_offset(self) -> Option<[Value; 2]> {
        (self.is(Opcode::Offset) && self.operand_count() == 2).then_some(())?;
        let (pointer, bytes) = (self.operand(0), self.operand(1));
        let unit = Type(llvm!(LLVMGetGEPSourceElementType(self.0)));
        (unit.integer_bits() == Some(8) && bytes.integer_bits() == Some(64))
            .then_some([pointer, bytes])
    }

    /// Its first arguments, if it calls a function whose name starts with `prefix`.
    pub fn arguments_if<const N: usize>(self, prefix: &str) -> Option<[Value; N]> {
        let calls_it = self.is(Opcode::Call) && self.callee()?.name().starts_with(prefix);
        calls_it.then(|| self.operands_if(Opcode::Call))?
    }

    pub fn predicate(self) -> Predicate {
        Predicate::from_number(llvm!(LLVMGetICmpPredicate(self.0))).expect("it compares integers")
    }

    /// Whether arithmetic is known not to wrap as unsigned numbers.
    pub fn cannot_wrap(self) -> bool {
        llvm!(LLVMGetNUW(self.0)) != 0
    }

    /// Whether the sides of an `or` have no bit in common, so that it adds them.
    pub fn is_disjoint(self) -> bool {
        llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether the operand of this zero extension has its top bit clear.
    pub fn is_never_negative(self) -> bool {
        llvm!(LLVMGetNNeg(self.0)) != 0
    }

    /// Whether a call may wait for other threads.
    pub fn is_convergent(self) -> bool {
        let kind = attribute_kind("convergent");
        !llvm!(LLVMGetCallSiteEnumAttribute(self.0, WHOLE_FUNCTION, kind)).is_null()
            || self
                .callee()
                .is_some_and(|callee| callee.is_function() && callee.has_attribute("convergent"))
    }

    /// Changes the condition of a branch.
    pub fn set_test(self, test: Value) {
        llvm!(LLVMSetCondition(self.0, test.0));
    }

    pub fn map_successors(self, new: impl Fn(Block) -> Block) {
        for index in 0..llvm!(LLVMGetNumSuccessors(self.0)) {
            let block = new(Block(llvm!(LLVMGetSuccessor(self.0, index))));
            llvm!(LLVMSetSuccessor(self.0, index, block.0));
        }
    }

    /// False for what is no instruction.
    pub fn is(self, opcode: Opcode) -> bool {
        llvm!(LLVMGetInstructionOpcode(self.0)) == opcode as i32
    }

    pub fn set_operand(self, index: u32, value: Value) {
        llvm!(LLVMSetOperand(self.0, index, value.0));
    }

    /// What a call calls, unless that is inline assembly.
    pub fn callee(self) -> Option<Value> {
        let callee = llvm!(LLVMGetCalledValue(self.0));
        llvm!(LLVMIsAInlineAsm(callee)).is_null().then_some(Value(callee))
    }

    /// The signature of what a call calls.
    pub fn callee_type(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    /// The type and the alignment of a local variable.
    pub fn local_layout(self) -> (Type, u64) {
        (Type(llvm!(LLVMGetAllocatedType(self.0))), llvm!(LLVMGetAlignment(self.0)).into())
    }

    /// The value that a phi takes from each block.
    pub fn incoming(self) -> impl Iterator<Item = (Block, Value)> {
        let from = move |index| Block(llvm!(LLVMGetIncomingBlock(self.0, index)));
        (0..self.operand_count()).map(move |index| (from(index), self.operand(index)))
    }

    /// What a phi takes from `block`.
    pub fn from(self, block: Block) -> Option<Value> {
        self.incoming().find(|&(from, _)| from == block).map(|(_, value)| value)
    }

    pub fn add_incoming(self, from: Block, value: Value) {
        llvm!(LLVMAddIncoming(self.0, &value.0, &from.0, 1));
    }

    /// The text of the inline assembly that a call runs.
    pub fn assembly(self) -> Option<String> {
        let mut len = 0;
        self.callee().is_none().then(|| {
            let start = llvm!(LLVMGetInlineAsmAsmString(LLVMGetCalledValue(self.0), &mut len));
            text(start, len)
        })
    }

    /// Whether it gives a float, and has the `nsz` flag.
    pub fn ignores_sign_of_zero(self) -> bool {
        self.float_bits().is_some() && llvm!(LLVMGetFastMathFlags(self.0)) & NO_SIGNED_ZEROS != 0
    }

    /// Whether float arithmetic has the `contract` flag.
    pub fn may_fuse(self) -> bool {
        llvm!(LLVMGetFastMathFlags(self.0)) & CONTRACT != 0
    }

    pub fn allow_fusing(self) {
        llvm!(LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(self.0) | CONTRACT));
    }

    pub fn ordering(self) -> Ordering {
        let ordering = llvm!(LLVMGetOrdering(self.0));
        let stronger = [Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
        stronger.into_iter().find(|&known| known as i32 == ordering).unwrap_or(Ordering::Relaxed)
    }

    pub fn set_ordering(self, ordering: Ordering) {
        llvm!(LLVMSetOrdering(self.0, ordering as i32));
    }

    /// Its own place in the source, and then each call that it was inlined through.
    pub fn locations(self) -> impl Iterator<Item = Location> {
        list(llvm!(LLVMInstructionGetDebugLoc(self.0)), LLVMDILocationGetInlinedAt).map(Location)
    }

    pub fn set_location(self, location: Location) {
        llvm!(LLVMInstructionSetDebugLoc(self.0, location.0));
    }

    pub fn is_single_thread(self) -> bool {
        llvm!(LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// # Safety
    /// Nothing uses the instruction, and it is not used again.
    pub unsafe fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }

    /// # Safety
    /// The instruction is not used again.
    pub unsafe fn replace(self, new: Value) {
        self.redirect_uses_to(new);
        // SAFETY: its uses have just gone.
        unsafe { self.erase() }
    }
}

/// A run of instructions with one way in and a branch at its end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) Ref);

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        list(llvm!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction).map(Value)
    }

    /// The variables that come first in a block, and whose values depend on the way in.
    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|first| first.is(Opcode::Phi))
    }

    pub fn first(self) -> Value {
        Value(llvm!(LLVMGetFirstInstruction(self.0)))
    }

    pub fn first_after_phis(self) -> Value {
        self.instructions().find(|first| !first.is(Opcode::Phi)).expect("a block has an end")
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// If the block ends by choosing between `next` and one other: the test, and the outcome for `next`.
    pub fn test_for(self, next: Block) -> Option<(Value, bool)> {
        let branch = Some(self.terminator()).filter(|end| end.is(Opcode::Branch))?;
        let &[yes, no] = &Vec::from_iter(self.successors())[..] else { return None };
        (yes != no).then(|| (Value(llvm!(LLVMGetCondition(branch.0))), yes == next))
    }

    pub fn successors(self) -> impl Iterator<Item = Block> {
        let branch = self.terminator().0;
        (0..llvm!(LLVMGetNumSuccessors(branch)))
            .map(move |index| Block(llvm!(LLVMGetSuccessor(branch, index))))
    }
}

/// A line of Rust.
#[derive(Clone, Copy)]
pub struct Location(Ref);

impl Location {
    pub fn line(self) -> u32 {
        llvm!(LLVMDILocationGetLine(self.0))
    }

    pub fn file(self) -> String {
        let file = llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0)));
        let part = |get: unsafe fn(Ref, *mut c_uint) -> *const u8| {
            let mut len = 0;
            let start = llvm!(get(file, &mut len));
            text(start, len as usize)
        };
        let parts = [LLVMDIFileGetDirectory, LLVMDIFileGetFilename];
        let path: PathBuf = parts.into_iter().filter(|_| !file.is_null()).map(part).collect();
        // Callers look for folders in it, in the same way on every system.
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
