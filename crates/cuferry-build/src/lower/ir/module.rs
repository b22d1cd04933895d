//! A whole program: its functions, its statics and LLVM's passes over them.

use std::ffi::{CStr, c_uint};
use std::{fmt, ptr};

use super::api::*;
use super::handles::{Attribute, Builder, Context, RawModule};
use super::insertion::{Insertion, Place};
use super::{
    Block, Function, Machine, Opcode, Space, Static, Type, Value, WHOLE_FUNCTION, attribute_kind,
    c_string, list, llvm_error, text,
};
use crate::error::{Error, Result};

pub struct Module {
    pub(super) context: Context,
    pub(super) module: RawModule,
    pub(super) builder: Builder,
    machine: Machine,
}

impl Module {
    /// Reads bitcode, or IR as text.
    pub fn parse(ir: &[u8], machine: Machine) -> Result<Self> {
        let name = c"kernels".as_ptr();
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr(), ir.len(), name));
        let (context, mut module, mut message) = (llvm!(LLVMContextCreate()), None, ptr::null());
        llvm!(LLVMParseIRInContext(context, buffer, &mut module, &mut message));
        let module = module.ok_or_else(|| llvm_error("LLVM cannot read the kernels", message))?;
        Ok(Self { context, module, machine, builder: llvm!(LLVMCreateBuilderInContext(context)) })
    }

    pub fn copy(&self) -> Self {
        Self { module: llvm!(LLVMCloneModule(self.module)), ..*self }
    }

    /// Takes in what a copy of this module exports, and all that this needs.
    pub fn link(&mut self, copy: Self) -> Result<()> {
        match llvm!(LLVMLinkModules2(self.module, copy.module)) {
            0 => Ok(()),
            _ => {
                Err(Error::new("LLVM cannot link the kernels' variants; this is a bug in cuferry"))
            }
        }
    }

    pub fn verify(&self) -> Result<()> {
        let (mut message, return_status) = (ptr::null(), 2);
        match llvm!(LLVMVerifyModule(self.module, return_status, &mut message)) {
            0 => Ok(()),
            _ => Err(llvm_error("the lowering made invalid LLVM code", message)),
        }
    }

    /// Runs LLVM's own passes. Some of them do nothing if they know that the target is a GPU.
    pub fn run(&mut self, passes: &str, knows_target: bool) -> Result<()> {
        // `globaldce` only follows uses. Before it, nearly all that there is to verify is unused.
        if passes != "globaldce" {
            self.verify()?;
        }
        let (machine, options) =
            (knows_target.then_some(self.machine), llvm!(LLVMCreatePassBuilderOptions()));
        match llvm!(LLVMRunPasses(self.module, c_string(passes).as_ptr(), machine, options)) {
            None => Ok(()),
            Some(error) => Err(llvm_error(passes, llvm!(LLVMGetErrorMessage(error)))),
        }
    }

    /// Runs some of LLVM's function passes on one function.
    pub fn run_on(&mut self, function: Function, passes: &str) -> Result<()> {
        let (text, options) = (c_string(passes), llvm!(LLVMCreatePassBuilderOptions()));
        match llvm!(LLVMRunPassesOnFunction(function, text.as_ptr(), self.machine, options)) {
            None => Ok(()),
            Some(error) => Err(llvm_error(passes, llvm!(LLVMGetErrorMessage(error)))),
        }
    }

    pub fn into_ptx(self) -> Result<String> {
        self.verify()?;
        let (Self { machine, module, .. }, assembly) = (self, 0);
        let (mut message, mut buffer) = (ptr::null(), None);
        match llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            machine,
            module,
            assembly,
            &mut message,
            &mut buffer
        )) {
            0 => Ok(buffer
                .map(|ptx| text(llvm!(LLVMGetBufferStart(ptx)), llvm!(LLVMGetBufferSize(ptx))))
                .unwrap_or_default()),
            _ => Err(llvm_error("LLVM cannot write PTX", message)),
        }
    }

    pub fn functions(&self) -> Vec<Function> {
        list(llvm!(LLVMGetFirstFunction(self.module)), LLVMGetNextFunction).collect()
    }

    pub fn function(&self, name: &str) -> Option<Function> {
        llvm!(LLVMGetNamedFunction(self.module, c_string(name).as_ptr()))
    }

    pub fn statics(&self) -> Vec<Static> {
        list(llvm!(LLVMGetFirstGlobal(self.module)), LLVMGetNextGlobal).collect()
    }

    pub fn instructions(&self, opcode: Opcode) -> Vec<Value> {
        self.functions().into_iter().flat_map(|function| function.instructions(opcode)).collect()
    }

    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(|function| function.users()).unwrap_or_default()
    }

    pub fn kernels(&self) -> Vec<Function> {
        self.functions().into_iter().filter(|function| function.is_kernel()).collect()
    }

    /// Zero for a type that holds no data.
    pub fn size_of(&self, of: Type) -> u64 {
        if llvm!(LLVMTypeIsSized(of)) == 0 {
            return 0;
        }
        llvm!(LLVMABISizeOfType(LLVMGetModuleDataLayout(self.module), of))
    }

    /// Without the padding that it has in memory.
    pub fn bits_of(&self, value: Value) -> u64 {
        llvm!(LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(self.module), value.type_of()))
    }

    pub fn integer_type(&self, bits: u32) -> Type {
        llvm!(LLVMIntTypeInContext(self.context, bits))
    }

    /// A struct of two integers.
    pub fn pair_type(&self, bits: u32) -> Type {
        llvm!(LLVMStructTypeInContext(self.context, [self.integer_type(bits); 2].as_ptr(), 2, 0))
    }

    pub fn integer(&self, bits: u32, value: u64) -> Value {
        llvm!(LLVMConstInt(self.integer_type(bits), value, 0))
    }

    /// Adds a static that holds `text`, with no NUL after it.
    pub fn add_text(&self, text: &str) -> Static {
        let bytes = llvm!(LLVMConstStringInContext2(self.context, text.as_ptr(), text.len(), 1));
        let added = self.add_static("__cuferry_text", bytes);
        added.make_internal();
        added
    }

    /// Adds an immutable static that the host can see.
    pub fn add_static(&self, name: &str, value: Value) -> Static {
        assert!(!value.is_variable(), "an initializer is a constant");
        let (of, name) = (value.type_of(), c_string(name));
        let added = llvm!(LLVMAddGlobalInAddressSpace(self.module, of, name.as_ptr(), 0));
        llvm!(LLVMSetInitializer(added, value));
        llvm!(LLVMSetGlobalConstant(added, 1));
        added
    }

    pub fn add_shared(&self, name: &str, of: Type) -> Static {
        let (name, space) = (c_string(name), Space::Shared as c_uint);
        let added = llvm!(LLVMAddGlobalInAddressSpace(self.module, of, name.as_ptr(), space));
        llvm!(LLVMSetInitializer(added, LLVMGetUndef(of)));
        added.make_internal();
        added
    }

    /// Replaces a static by its twin in another address space.
    ///
    /// # Safety
    /// `old` is not used again.
    pub unsafe fn move_to_space(&self, old: Static, space: Space, name: &str) {
        let of = old.contents_type();
        let twin =
            llvm!(LLVMAddGlobalInAddressSpace(self.module, of, c"".as_ptr(), space as c_uint));
        llvm!(LLVMSetAlignment(twin.value(), LLVMGetAlignment(old.value())));
        if let Some(initial) = old.initializer() {
            llvm!(LLVMSetInitializer(twin, initial));
            // The optimizer must not assume that the static still holds its initializer.
            llvm!(LLVMSetExternallyInitialized(twin, 1));
            if space == Space::Shared {
                llvm!(LLVMSetInitializer(twin, LLVMGetUndef(of)));
                twin.make_internal();
            }
        }
        // Code goes on using a generic pointer. LLVM sees through the cast, and picks `ld.const` or `ld.shared`.
        old.redirect_uses_to(llvm!(LLVMConstAddrSpaceCast(twin.value(), old.type_of())));
        llvm!(LLVMDeleteGlobal(old));
        twin.rename(name);
    }

    fn attribute(&self, name: &str) -> Attribute {
        llvm!(LLVMCreateEnumAttribute(self.context, attribute_kind(name), 0))
    }

    pub fn add_attribute(&self, function: Function, name: &str) {
        llvm!(LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION, self.attribute(name)));
    }

    pub fn add_call_attribute(&self, call: Value, name: &str) {
        llvm!(LLVMAddCallSiteAttribute(call.call(), WHOLE_FUNCTION, self.attribute(name)));
    }

    /// Does nothing unless `parameter` is one of the function's.
    pub fn add_parameter_attribute(&self, function: Function, parameter: Value, name: &str) {
        let mut parameters = (1..).zip(function.parameters());
        if let Some((index, _)) = parameters.find(|&(_, found)| found == parameter) {
            llvm!(LLVMAddAttributeAtIndex(function, index, self.attribute(name)));
        }
    }

    /// Adds a string attribute.
    pub fn set_property(&self, function: Function, key: &str, value: &str) {
        let (key_len, value_len) = (key.len() as c_uint, value.len() as c_uint);
        let attribute = llvm!(LLVMCreateStringAttribute(
            self.context,
            key.as_ptr(),
            key_len,
            value.as_ptr(),
            value_len
        ));
        llvm!(LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION, attribute));
    }

    /// Tells LLVM how often to unroll the loop that `latch` closes. `None` means completely.
    pub fn request_unrolling(&self, latch: Block, count: Option<u64>) {
        let context = self.context;
        let node = |parts: &[_]| llvm!(LLVMMDNodeInContext2(context, parts.as_ptr(), parts.len()));
        let name = |text: &str| llvm!(LLVMMDStringInContext2(context, text.as_ptr(), text.len()));
        let request = match count.map(|count| llvm!(LLVMValueAsMetadata(self.integer(32, count)))) {
            None => node(&[name("llvm.loop.unroll.full")]),
            Some(count) => node(&[name("llvm.loop.unroll.count"), count]),
        };
        // A loop's node starts with a reference to itself.
        let itself = llvm!(LLVMTemporaryMDNode(context, ptr::null(), 0));
        let whole = node(&[itself, request]);
        llvm!(LLVMMetadataReplaceAllUsesWith(itself, whole));
        self.set_metadata(
            latch.terminator(),
            "llvm.loop",
            Some(llvm!(LLVMMetadataAsValue(context, whole))),
        );
    }

    /// How likely each successor of `block` is beside the others. The list is empty if nobody has said.
    pub fn branch_weights(&self, block: Block) -> Vec<u64> {
        let branch = block.terminator().instruction();
        let Some(node) = llvm!(LLVMGetMetadata(branch, self.metadata_kind("prof"))) else {
            return Vec::new();
        };
        let parts = 0..llvm!(LLVMGetMDNodeNumOperands(node));
        parts.filter_map(|index| llvm!(LLVMGetOperand(node, index)).as_integer()).collect()
    }

    pub(super) fn set_metadata(&self, instruction: Value, name: &str, node: Option<Value>) {
        llvm!(LLVMSetMetadata(instruction.instruction(), self.metadata_kind(name), node));
    }

    fn metadata_kind(&self, name: &str) -> c_uint {
        llvm!(LLVMGetMDKindIDInContext(self.context, name.as_ptr(), name.len() as c_uint))
    }

    pub fn add_last_block(&self, function: Function) -> Block {
        llvm!(LLVMAppendBasicBlockInContext(self.context, function, c"".as_ptr()))
    }

    pub fn add_block_before(&self, next: Block) -> Block {
        llvm!(LLVMInsertBasicBlockInContext(self.context, next, c"".as_ptr()))
    }

    /// Moves all that comes before `first` in its block to a new block, which has no terminator yet.
    pub fn split_before(&self, first: Value) -> Block {
        let old = first.block().expect("it is an instruction");
        let new = self.add_block_before(old);
        for from in old.predecessors() {
            from.map_successors(|to| if to == old { new } else { to });
        }
        while old.first() != first {
            self.at_end_of(new).take(old.first());
        }
        new
    }

    /// Leads the edges from `blocks` to `to` through one new block.
    pub fn join_edges(&self, blocks: &[Block], to: Block) -> Block {
        let joint = self.add_block_before(to);
        for old in Vec::from_iter(to.phis()) {
            // LLVM's C API cannot take an edge off a phi.
            let (inner, outer) =
                (self.at_end_of(joint).phi(old.type_of()), self.before(old).phi(old.type_of()));
            for (from, value) in old.incoming() {
                if blocks.contains(&from) { inner } else { outer }.add_incoming(from, value);
            }
            outer.add_incoming(joint, inner);
            old.redirect_uses_to(outer);
            // The old phi is only taken out, so that a caller's handle to it stays valid.
            (0..old.operand_count())
                .for_each(|index| old.set_operand(index, old.type_of().undefined()));
            llvm!(LLVMInstructionRemoveFromParent(old.instruction()));
        }
        blocks
            .iter()
            .for_each(|from| from.map_successors(|next| if next == to { joint } else { next }));
        self.at_end_of(joint).jump(to);
        joint
    }

    /// Where to add instructions in front of `instruction`.
    pub fn before(&self, instruction: Value) -> Insertion<'_> {
        Insertion { module: self, place: Place::Before(instruction) }
    }

    /// Where to add instructions behind `instruction`, which does not end its block.
    pub fn after(&self, instruction: Value) -> Insertion<'_> {
        self.before(instruction.next())
    }

    /// Where to add instructions to a block that has no terminator yet.
    pub fn at_end_of(&self, block: Block) -> Insertion<'_> {
        Insertion { module: self, place: Place::AtEndOf(block) }
    }

    /// Where to add instructions that run first in `function`.
    pub fn at_start_of(&self, function: Function) -> Insertion<'_> {
        self.before(function.all_instructions().next().expect("the function is defined"))
    }
}

/// The IR as text.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ir = llvm!(LLVMPrintModuleToString(self.module));
        let written = f.write_str(&llvm!(CStr::from_ptr(ir)).to_string_lossy());
        llvm!(LLVMDisposeMessage(ir));
        written
    }
}
