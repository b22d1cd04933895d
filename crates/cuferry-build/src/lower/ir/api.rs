//! The functions of LLVM's C API that the lowering uses. An `Option` is a pointer that may be null.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the signatures are LLVM's")]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use super::handles::*;
use crate::error::{Error, Result};
use crate::toolchain::Llvm;

type Text = *const c_char;
type Bool = c_int;

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Loads the library, and checks that it has the right version and every function.
pub fn load(Llvm { library: file, major }: &Llvm) -> Result<()> {
    let refuse = |reason: &str| {
        Error::new(format!("cannot use {}: {reason}\n{}", file.display(), Llvm::help(*major)))
    };
    // SAFETY: loading runs the library's initializers. It is LLVM, by its name or the user's word.
    let library = unsafe { Library::new(file) }.map_err(|error| {
        refuse(&std::error::Error::source(&error).unwrap_or(&error).to_string())
    })?;
    // SAFETY: the addresses are not used.
    let lacks = |name: &&str| unsafe { library.get::<*mut c_void>(*name) }.is_err();
    let missing = NAMES.iter().copied().find(lacks);
    LIBRARY.get_or_init(|| library);

    if missing == Some("LLVMGetVersion") {
        return Err(refuse(&format!("it is not LLVM {major}")));
    }
    let [mut found, mut minor, mut patch] = [0; 3];
    // SAFETY: the library has the function, and the pointers are to locals.
    unsafe { LLVMGetVersion(&mut found, &mut minor, &mut patch) };
    match missing {
        _ if found != *major => {
            Err(refuse(&format!("it is LLVM {found}.{minor}.{patch}, and this Rust needs {major}")))
        }
        Some(name) if name.contains("NVPTX") => Err(refuse("it was built without NVPTX")),
        Some(name) => Err(refuse(&format!("it lacks {name}"))),
        None => Ok(()),
    }
}

macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];

        $(pub unsafe fn $name($($parameter: $type),*) $(-> $result)? {
            type Signature = unsafe extern "C" fn($($type),*) $(-> $result)?;
            static FUNCTION: OnceLock<Signature> = OnceLock::new();
            let library = LIBRARY.get().expect("`load` comes first");
            // SAFETY: the signature is the one in LLVM 22's headers, and the caller keeps its rules.
            unsafe { FUNCTION.get_or_init(|| *library.get(stringify!($name)).expect("`load` found it"))($($parameter),*) }
        })*
    };
}

functions! {
    fn LLVMGetVersion(major: *mut c_uint, minor: *mut c_uint, patch: *mut c_uint);
    fn LLVMInitializeNVPTXTargetInfo();
    fn LLVMInitializeNVPTXTarget();
    fn LLVMInitializeNVPTXTargetMC();
    fn LLVMInitializeNVPTXAsmPrinter();
    fn LLVMParseCommandLineOptions(count: c_int, arguments: *const Text, overview: Text);
    fn LLVMGetTargetFromTriple(triple: Text, target: &mut Option<Target>, error: &mut Text) -> Bool;
    fn LLVMCreateTargetMachine(target: Target, triple: Text, cpu: Text, features: Text, level: c_int, relocation: c_int, code_model: c_int) -> Machine;
    fn LLVMTargetMachineEmitToMemoryBuffer(machine: Machine, module: RawModule, file_type: c_int, error: &mut Text, buffer: &mut Option<Buffer>) -> Bool;
    fn LLVMGetBufferStart(buffer: Buffer) -> *const u8;
    fn LLVMGetBufferSize(buffer: Buffer) -> usize;
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes: *const u8, len: usize, name: Text) -> Buffer;

    fn LLVMContextCreate() -> Context;
    fn LLVMParseIRInContext(context: Context, buffer: Buffer, module: &mut Option<RawModule>, error: &mut Text) -> Bool;
    fn LLVMCloneModule(module: RawModule) -> RawModule;
    fn LLVMLinkModules2(to: RawModule, from: RawModule) -> Bool;
    fn LLVMPrintModuleToString(module: RawModule) -> Text;
    fn LLVMDisposeMessage(message: Text);
    fn LLVMCreatePassBuilderOptions() -> PassOptions;
    fn LLVMRunPasses(module: RawModule, passes: Text, machine: Option<Machine>, options: PassOptions) -> Option<Failure>;
    fn LLVMRunPassesOnFunction(function: Function, passes: Text, machine: Machine, options: PassOptions) -> Option<Failure>;
    fn LLVMGetErrorMessage(error: Failure) -> Text;
    fn LLVMVerifyModule(module: RawModule, action: c_int, error: &mut Text) -> Bool;

    fn LLVMGetNamedFunction(module: RawModule, name: Text) -> Option<Function>;
    fn LLVMGetFirstFunction(module: RawModule) -> Option<Function>;
    fn LLVMGetNextFunction(function: Function) -> Option<Function>;
    fn LLVMGetFirstGlobal(module: RawModule) -> Option<Static>;
    fn LLVMGetNextGlobal(global: Static) -> Option<Static>;
    fn LLVMGetFirstParam(function: Function) -> Option<Value>;
    fn LLVMGetNextParam(parameter: Value) -> Option<Value>;
    fn LLVMGetFirstBasicBlock(function: Function) -> Option<Block>;
    fn LLVMGetNextBasicBlock(block: Block) -> Option<Block>;
    fn LLVMGetFirstInstruction(block: Block) -> Option<Instruction>;
    fn LLVMGetNextInstruction(instruction: Instruction) -> Option<Instruction>;
    fn LLVMGetBasicBlockTerminator(block: Block) -> Option<Instruction>;
    fn LLVMBasicBlockAsValue(block: Block) -> Value;
    fn LLVMGetNumSuccessors(terminator: Instruction) -> c_uint;
    fn LLVMGetSuccessor(terminator: Instruction, index: c_uint) -> Block;
    fn LLVMSetSuccessor(terminator: Instruction, index: c_uint, block: Block);
    fn LLVMGetCondition(branch: Instruction) -> Value;
    fn LLVMSetCondition(branch: Instruction, test: Value);
    fn LLVMInsertBasicBlockInContext(context: Context, before: Block, name: Text) -> Block;
    fn LLVMAppendBasicBlockInContext(context: Context, function: Function, name: Text) -> Block;
    fn LLVMGetIncomingBlock(phi: Instruction, index: c_uint) -> Block;
    fn LLVMGetInstructionParent(instruction: Instruction) -> Option<Block>;
    fn LLVMGetBasicBlockParent(block: Block) -> Function;
    fn LLVMGetFirstUse(value: Value) -> Option<Use>;
    fn LLVMGetNextUse(of: Use) -> Option<Use>;
    fn LLVMGetUser(of: Use) -> Value;

    fn LLVMGetValueName2(value: Value, len: &mut usize) -> *const u8;
    fn LLVMSetValueName2(value: Value, name: *const u8, len: usize);
    fn LLVMTypeOf(value: Value) -> Type;
    fn LLVMGetTypeKind(of: Type) -> c_int;
    fn LLVMTypeIsSized(of: Type) -> Bool;
    fn LLVMGetPointerAddressSpace(of: Type) -> c_uint;
    fn LLVMGetNNeg(extension: Instruction) -> Bool;
    fn LLVMGetGEPSourceElementType(offset: Instruction) -> Type;
    fn LLVMGetModuleDataLayout(module: RawModule) -> DataLayout;
    fn LLVMABISizeOfType(layout: DataLayout, of: Type) -> u64;
    fn LLVMSizeOfTypeInBits(layout: DataLayout, of: Type) -> u64;
    fn LLVMIntTypeInContext(context: Context, bits: c_uint) -> Type;
    fn LLVMStructTypeInContext(context: Context, fields: *const Type, count: c_uint, is_packed: Bool) -> Type;
    fn LLVMVectorType(element: Type, count: c_uint) -> Type;
    fn LLVMVoidTypeInContext(context: Context) -> Type;
    fn LLVMFunctionType(result: Type, parameters: *const Type, count: c_uint, variadic: Bool) -> Type;
    fn LLVMReplaceAllUsesWith(old: Value, new: Value);
    fn LLVMIsAInstruction(value: Value) -> Option<Instruction>;
    fn LLVMIsAFunction(value: Value) -> Option<Function>;
    fn LLVMIsAGlobalValue(value: Value) -> Option<Global>;
    fn LLVMIsAGlobalVariable(value: Value) -> Option<Static>;
    fn LLVMIsAInlineAsm(value: Value) -> Option<Value>;
    fn LLVMIsAUser(value: Value) -> Option<Value>;
    fn LLVMIsAArgument(value: Value) -> Option<Value>;
    fn LLVMIsAConstant(value: Value) -> Option<Value>;
    fn LLVMIsAConstantInt(value: Value) -> Option<Value>;
    fn LLVMIsAUndefValue(value: Value) -> Option<Value>;
    fn LLVMConstInt(of: Type, value: u64, is_signed: Bool) -> Value;
    fn LLVMConstStringInContext2(context: Context, text: *const u8, len: usize, without_nul: Bool) -> Value;
    fn LLVMConstIntGetZExtValue(value: Value) -> u64;
    fn LLVMConstIntGetSExtValue(value: Value) -> i64;
    fn LLVMGetIntTypeWidth(of: Type) -> c_uint;
    fn LLVMConstAddrSpaceCast(value: Value, to: Type) -> Value;
    fn LLVMGetUndef(of: Type) -> Value;

    fn LLVMIsDeclaration(global: Global) -> Bool;
    fn LLVMGetSection(global: Global) -> Text;
    fn LLVMGetLinkage(global: Global) -> c_int;
    fn LLVMSetLinkage(global: Global, linkage: c_int);
    fn LLVMGlobalGetValueType(global: Global) -> Type;
    fn LLVMAddGlobalInAddressSpace(module: RawModule, of: Type, name: Text, space: c_uint) -> Static;
    fn LLVMDeleteGlobal(global: Static);
    fn LLVMIsGlobalConstant(global: Static) -> Bool;
    fn LLVMSetGlobalConstant(global: Static, is: Bool);
    fn LLVMGetInitializer(global: Static) -> Option<Value>;
    fn LLVMSetInitializer(global: Static, value: Value);
    fn LLVMSetExternallyInitialized(global: Static, is: Bool);
    fn LLVMGetAlignment(value: Value) -> c_uint;
    fn LLVMSetAlignment(value: Value, bytes: c_uint);

    fn LLVMAddFunction(module: RawModule, name: Text, signature: Type) -> Function;
    fn LLVMGetFunctionCallConv(function: Function) -> c_uint;
    fn LLVMGetEnumAttributeKindForName(name: *const u8, len: usize) -> c_uint;
    fn LLVMCreateEnumAttribute(context: Context, kind: c_uint, value: u64) -> Attribute;
    fn LLVMCreateStringAttribute(context: Context, key: *const u8, key_len: c_uint, value: *const u8, value_len: c_uint) -> Attribute;
    fn LLVMGetStringAttributeAtIndex(function: Function, index: c_uint, key: *const u8, key_len: c_uint) -> Option<Attribute>;
    fn LLVMGetStringAttributeValue(attribute: Attribute, len: &mut c_uint) -> *const u8;
    fn LLVMAddAttributeAtIndex(function: Function, index: c_uint, attribute: Attribute);
    fn LLVMGetEnumAttributeAtIndex(function: Function, index: c_uint, kind: c_uint) -> Option<Attribute>;
    fn LLVMRemoveEnumAttributeAtIndex(function: Function, index: c_uint, kind: c_uint);
    fn LLVMGetEnumAttributeValue(attribute: Attribute) -> u64;
    fn LLVMGetCallSiteEnumAttribute(call: Instruction, index: c_uint, kind: c_uint) -> Option<Attribute>;
    fn LLVMAddCallSiteAttribute(call: Instruction, index: c_uint, attribute: Attribute);
    fn LLVMRemoveCallSiteEnumAttribute(call: Instruction, index: c_uint, kind: c_uint);

    fn LLVMGetInstructionOpcode(instruction: Instruction) -> c_int;
    fn LLVMGetNumOperands(user: Value) -> c_int;
    fn LLVMGetOperand(user: Value, index: c_uint) -> Value;
    fn LLVMSetOperand(instruction: Instruction, index: c_uint, value: Value);
    fn LLVMGetInstructionCallConv(call: Instruction) -> c_uint;
    fn LLVMSetInstructionCallConv(call: Instruction, convention: c_uint);
    fn LLVMGetCalledValue(call: Instruction) -> Value;
    fn LLVMGetCalledFunctionType(call: Instruction) -> Type;
    fn LLVMGetAllocatedType(local: Instruction) -> Type;
    fn LLVMGetICmpPredicate(comparison: Instruction) -> c_int;
    fn LLVMAddIncoming(phi: Instruction, values: &Value, blocks: &Block, count: c_uint);
    fn LLVMGetFastMathFlags(instruction: Instruction) -> c_uint;
    fn LLVMSetFastMathFlags(instruction: Instruction, flags: c_uint);
    fn LLVMGetInlineAsmAsmString(assembly: Value, len: &mut usize) -> *const u8;
    fn LLVMGetNUW(arithmetic: Instruction) -> Bool;
    fn LLVMGetIsDisjoint(or: Instruction) -> Bool;
    fn LLVMInstructionRemoveFromParent(instruction: Instruction);
    fn LLVMInstructionClone(instruction: Instruction) -> Instruction;
    fn LLVMGetMDKindIDInContext(context: Context, name: *const u8, len: c_uint) -> c_uint;
    fn LLVMGetMetadata(instruction: Instruction, kind: c_uint) -> Option<Value>;
    fn LLVMGetMDNodeNumOperands(node: Value) -> c_uint;
    fn LLVMSetMetadata(instruction: Instruction, kind: c_uint, node: Option<Value>);
    fn LLVMMDStringInContext2(context: Context, text: *const u8, len: usize) -> Metadata;
    fn LLVMMDNodeInContext2(context: Context, parts: *const Metadata, count: usize) -> Metadata;
    fn LLVMTemporaryMDNode(context: Context, parts: *const Metadata, count: usize) -> Metadata;
    fn LLVMMetadataReplaceAllUsesWith(temporary: Metadata, new: Metadata);
    fn LLVMValueAsMetadata(value: Value) -> Metadata;
    fn LLVMMetadataAsValue(context: Context, node: Metadata) -> Value;
    fn LLVMGetVolatile(access: Instruction) -> Bool;
    fn LLVMGetSyncScopeID(context: Context, name: *const u8, len: usize) -> c_uint;
    fn LLVMGetAtomicSyncScopeID(access: Instruction) -> c_uint;
    fn LLVMSetAtomicSyncScopeID(access: Instruction, scope: c_uint);
    fn LLVMGetAtomicRMWBinOp(update: Instruction) -> c_int;
    fn LLVMGetOrdering(instruction: Instruction) -> c_int;
    fn LLVMGetCmpXchgSuccessOrdering(instruction: Instruction) -> c_int;
    fn LLVMGetCmpXchgFailureOrdering(instruction: Instruction) -> c_int;
    fn LLVMSetOrdering(instruction: Instruction, ordering: c_int);
    fn LLVMIsAtomicSingleThread(instruction: Instruction) -> Bool;
    fn LLVMInstructionEraseFromParent(instruction: Instruction);
    fn LLVMInstructionGetDebugLoc(instruction: Instruction) -> Option<Location>;
    fn LLVMInstructionSetDebugLoc(instruction: Instruction, location: Option<Location>);
    fn LLVMGetSubprogram(function: Function) -> Option<Scope>;
    fn LLVMDIBuilderCreateDebugLocation(context: Context, line: c_uint, column: c_uint, scope: Scope, inlined_at: Option<Location>) -> Location;
    fn LLVMDILocationGetInlinedAt(location: Location) -> Option<Location>;
    fn LLVMDILocationGetLine(location: Location) -> c_uint;
    fn LLVMDILocationGetScope(location: Location) -> Scope;
    fn LLVMDIScopeGetFile(scope: Scope) -> Option<File>;
    fn LLVMDIFileGetDirectory(file: File, len: &mut c_uint) -> *const u8;
    fn LLVMDIFileGetFilename(file: File, len: &mut c_uint) -> *const u8;
    fn LLVMGetInlineAsm(of: Type, text: *const u8, text_len: usize, constraints: *const u8, constraints_len: usize, side_effects: Bool, align_stack: Bool, dialect: c_int, can_throw: Bool) -> Value;

    fn LLVMCreateBuilderInContext(context: Context) -> Builder;
    fn LLVMPositionBuilderBefore(builder: Builder, instruction: Instruction);
    fn LLVMPositionBuilderAtEnd(builder: Builder, block: Block);
    fn LLVMSetCurrentDebugLocation2(builder: Builder, location: Option<Location>);
    fn LLVMInsertIntoBuilder(builder: Builder, instruction: Instruction);
    fn LLVMBuildCall2(builder: Builder, of: Type, callee: Value, arguments: *const Value, count: c_uint, name: Text) -> Instruction;
    fn LLVMBuildBinOp(builder: Builder, opcode: c_int, left: Value, right: Value, name: Text) -> Value;
    fn LLVMBuildICmp(builder: Builder, predicate: c_int, left: Value, right: Value, name: Text) -> Value;
    fn LLVMBuildSelect(builder: Builder, test: Value, yes: Value, no: Value, name: Text) -> Value;
    fn LLVMBuildIntCast2(builder: Builder, value: Value, to: Type, is_signed: Bool, name: Text) -> Value;
    fn LLVMBuildBitCast(builder: Builder, value: Value, to: Type, name: Text) -> Value;
    fn LLVMBuildGEP2(builder: Builder, unit: Type, pointer: Value, indices: &Value, count: c_uint, name: Text) -> Value;
    fn LLVMBuildExtractElement(builder: Builder, vector: Value, index: Value, name: Text) -> Value;
    fn LLVMBuildInsertElement(builder: Builder, vector: Value, element: Value, index: Value, name: Text) -> Value;
    fn LLVMBuildCast(builder: Builder, opcode: c_int, value: Value, to: Type, name: Text) -> Value;
    fn LLVMBuildPtrToInt(builder: Builder, pointer: Value, to: Type, name: Text) -> Value;
    fn LLVMBuildInsertValue(builder: Builder, into: Value, field: Value, index: c_uint, name: Text) -> Value;
    fn LLVMBuildExtractValue(builder: Builder, of: Value, index: c_uint, name: Text) -> Value;
    fn LLVMBuildFreeze(builder: Builder, value: Value, name: Text) -> Value;
    fn LLVMBuildBr(builder: Builder, to: Block) -> Value;
    fn LLVMBuildCondBr(builder: Builder, test: Value, yes: Block, no: Block) -> Value;
    fn LLVMBuildPhi(builder: Builder, of: Type, name: Text) -> Value;
    fn LLVMBuildFence(builder: Builder, ordering: c_int, single_thread: Bool, name: Text) -> Value;
    fn LLVMBuildLoad2(builder: Builder, of: Type, address: Value, name: Text) -> Value;
    fn LLVMBuildStore(builder: Builder, value: Value, address: Value) -> Value;
}
