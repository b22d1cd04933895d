//! The functions of LLVM's C API that the lowering uses.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the signatures are LLVM's")]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::error::{Error, Result};
use crate::toolchain::Llvm;

/// Any of LLVM's opaque handles.
pub type Ref = *mut c_void;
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
    let lacks = |name: &&str| unsafe { library.get::<Ref>(*name) }.is_err();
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
            type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
            static FUNCTION: OnceLock<Function> = OnceLock::new();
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
    fn LLVMGetTargetFromTriple(triple: Text, target: *mut Ref, error: *mut Text) -> Bool;
    fn LLVMCreateTargetMachine(target: Ref, triple: Text, cpu: Text, features: Text, level: c_int, relocation: c_int, code_model: c_int) -> Ref;
    fn LLVMTargetMachineEmitToMemoryBuffer(machine: Ref, module: Ref, file_type: c_int, error: *mut Text, buffer: *mut Ref) -> Bool;
    fn LLVMGetBufferStart(buffer: Ref) -> *const u8;
    fn LLVMGetBufferSize(buffer: Ref) -> usize;
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes: *const u8, len: usize, name: Text) -> Ref;

    fn LLVMContextCreate() -> Ref;
    fn LLVMParseBitcodeInContext2(context: Ref, buffer: Ref, module: *mut Ref) -> Bool;
    fn LLVMCreatePassBuilderOptions() -> Ref;
    fn LLVMRunPasses(module: Ref, passes: Text, machine: Ref, options: Ref) -> Ref;
    fn LLVMGetErrorMessage(error: Ref) -> Text;
    fn LLVMVerifyModule(module: Ref, action: c_int, error: *mut Text) -> Bool;

    fn LLVMGetFirstFunction(module: Ref) -> Ref;
    fn LLVMGetNextFunction(function: Ref) -> Ref;
    fn LLVMGetFirstGlobal(module: Ref) -> Ref;
    fn LLVMGetNextGlobal(global: Ref) -> Ref;
    fn LLVMGetFirstParam(function: Ref) -> Ref;
    fn LLVMGetNextParam(parameter: Ref) -> Ref;
    fn LLVMGetFirstBasicBlock(function: Ref) -> Ref;
    fn LLVMGetNextBasicBlock(block: Ref) -> Ref;
    fn LLVMGetFirstInstruction(block: Ref) -> Ref;
    fn LLVMGetNextInstruction(instruction: Ref) -> Ref;
    fn LLVMGetBasicBlockTerminator(block: Ref) -> Ref;
    fn LLVMGetNumSuccessors(terminator: Ref) -> c_uint;
    fn LLVMGetSuccessor(terminator: Ref, index: c_uint) -> Ref;
    fn LLVMSetSuccessor(terminator: Ref, index: c_uint, block: Ref);
    fn LLVMGetCondition(branch: Ref) -> Ref;
    fn LLVMSetCondition(branch: Ref, test: Ref);
    fn LLVMInsertBasicBlockInContext(context: Ref, before: Ref, name: Text) -> Ref;
    fn LLVMAppendBasicBlockInContext(context: Ref, function: Ref, name: Text) -> Ref;
    fn LLVMGetIncomingBlock(phi: Ref, index: c_uint) -> Ref;
    fn LLVMGetInstructionParent(instruction: Ref) -> Ref;
    fn LLVMGetBasicBlockParent(block: Ref) -> Ref;
    fn LLVMGetFirstUse(value: Ref) -> Ref;
    fn LLVMGetNextUse(of: Ref) -> Ref;
    fn LLVMGetUser(of: Ref) -> Ref;

    fn LLVMGetValueName2(value: Ref, len: *mut usize) -> *const u8;
    fn LLVMSetValueName2(value: Ref, name: *const u8, len: usize);
    fn LLVMTypeOf(value: Ref) -> Ref;
    fn LLVMGetTypeKind(of: Ref) -> c_int;
    fn LLVMTypeIsSized(of: Ref) -> Bool;
    fn LLVMGetPointerAddressSpace(of: Ref) -> c_uint;
    fn LLVMGetNNeg(extension: Ref) -> Bool;
    fn LLVMGetGEPSourceElementType(offset: Ref) -> Ref;
    fn LLVMGetModuleDataLayout(module: Ref) -> Ref;
    fn LLVMABISizeOfType(layout: Ref, of: Ref) -> u64;
    fn LLVMIntTypeInContext(context: Ref, bits: c_uint) -> Ref;
    fn LLVMVoidTypeInContext(context: Ref) -> Ref;
    fn LLVMFunctionType(result: Ref, parameters: *const Ref, count: c_uint, variadic: Bool) -> Ref;
    fn LLVMReplaceAllUsesWith(old: Ref, new: Ref);
    fn LLVMIsAInstruction(value: Ref) -> Ref;
    fn LLVMIsAFunction(value: Ref) -> Ref;
    fn LLVMIsAInlineAsm(value: Ref) -> Ref;
    fn LLVMIsAGlobalValue(value: Ref) -> Ref;
    fn LLVMIsAGlobalVariable(value: Ref) -> Ref;
    fn LLVMIsAArgument(value: Ref) -> Ref;
    fn LLVMIsAConstant(value: Ref) -> Ref;
    fn LLVMIsAConstantInt(value: Ref) -> Ref;
    fn LLVMIsAUndefValue(value: Ref) -> Ref;
    fn LLVMConstInt(of: Ref, value: u64, is_signed: Bool) -> Ref;
    fn LLVMConstStringInContext2(context: Ref, text: *const u8, len: usize, without_nul: Bool) -> Ref;
    fn LLVMConstIntGetZExtValue(value: Ref) -> u64;
    fn LLVMConstIntGetSExtValue(value: Ref) -> i64;
    fn LLVMGetIntTypeWidth(of: Ref) -> c_uint;
    fn LLVMConstAddrSpaceCast(value: Ref, to: Ref) -> Ref;
    fn LLVMGetUndef(of: Ref) -> Ref;

    fn LLVMIsDeclaration(global: Ref) -> Bool;
    fn LLVMGetSection(global: Ref) -> Text;
    fn LLVMSetLinkage(global: Ref, linkage: c_int);
    fn LLVMGlobalGetValueType(global: Ref) -> Ref;
    fn LLVMAddGlobalInAddressSpace(module: Ref, of: Ref, name: Text, space: c_uint) -> Ref;
    fn LLVMDeleteGlobal(global: Ref);
    fn LLVMIsGlobalConstant(global: Ref) -> Bool;
    fn LLVMSetGlobalConstant(global: Ref, is: Bool);
    fn LLVMGetInitializer(global: Ref) -> Ref;
    fn LLVMSetInitializer(global: Ref, value: Ref);
    fn LLVMSetExternallyInitialized(global: Ref, is: Bool);
    fn LLVMGetAlignment(value: Ref) -> c_uint;
    fn LLVMSetAlignment(value: Ref, bytes: c_uint);

    fn LLVMGetFunctionCallConv(function: Ref) -> c_uint;
    fn LLVMGetEnumAttributeKindForName(name: *const u8, len: usize) -> c_uint;
    fn LLVMCreateEnumAttribute(context: Ref, kind: c_uint, value: u64) -> Ref;
    fn LLVMCreateStringAttribute(context: Ref, key: *const u8, key_len: c_uint, value: *const u8, value_len: c_uint) -> Ref;
    fn LLVMAddAttributeAtIndex(function: Ref, index: c_uint, attribute: Ref);
    fn LLVMGetEnumAttributeAtIndex(function: Ref, index: c_uint, kind: c_uint) -> Ref;
    fn LLVMRemoveEnumAttributeAtIndex(function: Ref, index: c_uint, kind: c_uint);
    fn LLVMGetCallSiteEnumAttribute(call: Ref, index: c_uint, kind: c_uint) -> Ref;
    fn LLVMAddCallSiteAttribute(call: Ref, index: c_uint, attribute: Ref);
    fn LLVMRemoveCallSiteEnumAttribute(call: Ref, index: c_uint, kind: c_uint);

    fn LLVMGetInstructionOpcode(instruction: Ref) -> c_int;
    fn LLVMGetNumOperands(instruction: Ref) -> c_int;
    fn LLVMGetOperand(instruction: Ref, index: c_uint) -> Ref;
    fn LLVMSetOperand(instruction: Ref, index: c_uint, value: Ref);
    fn LLVMGetInstructionCallConv(call: Ref) -> c_uint;
    fn LLVMSetInstructionCallConv(call: Ref, convention: c_uint);
    fn LLVMGetCalledValue(call: Ref) -> Ref;
    fn LLVMGetCalledFunctionType(call: Ref) -> Ref;
    fn LLVMGetAllocatedType(local: Ref) -> Ref;
    fn LLVMGetICmpPredicate(comparison: Ref) -> c_int;
    fn LLVMAddIncoming(phi: Ref, values: *const Ref, blocks: *const Ref, count: c_uint);
    fn LLVMGetFastMathFlags(instruction: Ref) -> c_uint;
    fn LLVMSetFastMathFlags(instruction: Ref, flags: c_uint);
    fn LLVMGetInlineAsmAsmString(assembly: Ref, len: *mut usize) -> *const u8;
    fn LLVMGetNUW(arithmetic: Ref) -> Bool;
    fn LLVMGetIsDisjoint(or: Ref) -> Bool;
    fn LLVMInstructionRemoveFromParent(instruction: Ref);
    fn LLVMInstructionClone(instruction: Ref) -> Ref;
    fn LLVMGetMDKindIDInContext(context: Ref, name: *const u8, len: c_uint) -> c_uint;
    fn LLVMSetMetadata(instruction: Ref, kind: c_uint, node: Ref);
    fn LLVMGetOrdering(instruction: Ref) -> c_int;
    fn LLVMSetOrdering(instruction: Ref, ordering: c_int);
    fn LLVMIsAtomicSingleThread(instruction: Ref) -> Bool;
    fn LLVMInstructionEraseFromParent(instruction: Ref);
    fn LLVMInstructionGetDebugLoc(instruction: Ref) -> Ref;
    fn LLVMInstructionSetDebugLoc(instruction: Ref, location: Ref);
    fn LLVMGetSubprogram(function: Ref) -> Ref;
    fn LLVMDIBuilderCreateDebugLocation(context: Ref, line: c_uint, column: c_uint, scope: Ref, inlined_at: Ref) -> Ref;
    fn LLVMDILocationGetInlinedAt(location: Ref) -> Ref;
    fn LLVMDILocationGetLine(location: Ref) -> c_uint;
    fn LLVMDILocationGetScope(location: Ref) -> Ref;
    fn LLVMDIScopeGetFile(scope: Ref) -> Ref;
    fn LLVMDIFileGetDirectory(file: Ref, len: *mut c_uint) -> *const u8;
    fn LLVMDIFileGetFilename(file: Ref, len: *mut c_uint) -> *const u8;
    fn LLVMGetInlineAsm(of: Ref, text: *const u8, text_len: usize, constraints: *const u8, constraints_len: usize, side_effects: Bool, align_stack: Bool, dialect: c_int, can_throw: Bool) -> Ref;

    fn LLVMCreateBuilderInContext(context: Ref) -> Ref;
    fn LLVMPositionBuilderBefore(builder: Ref, instruction: Ref);
    fn LLVMSetCurrentDebugLocation2(builder: Ref, location: Ref);
    fn LLVMBuildCall2(builder: Ref, of: Ref, callee: Ref, arguments: *const Ref, count: c_uint, name: Text) -> Ref;
    fn LLVMBuildBinOp(builder: Ref, opcode: c_int, left: Ref, right: Ref, name: Text) -> Ref;
    fn LLVMPositionBuilderAtEnd(builder: Ref, block: Ref);
    fn LLVMInsertIntoBuilder(builder: Ref, instruction: Ref);
    fn LLVMBuildICmp(builder: Ref, predicate: c_int, left: Ref, right: Ref, name: Text) -> Ref;
    fn LLVMBuildSelect(builder: Ref, test: Ref, yes: Ref, no: Ref, name: Text) -> Ref;
    fn LLVMBuildIntCast2(builder: Ref, value: Ref, to: Ref, is_signed: Bool, name: Text) -> Ref;
    fn LLVMBuildPtrToInt(builder: Ref, pointer: Ref, to: Ref, name: Text) -> Ref;
    fn LLVMBuildFreeze(builder: Ref, value: Ref, name: Text) -> Ref;
    fn LLVMBuildBr(builder: Ref, to: Ref) -> Ref;
    fn LLVMBuildCondBr(builder: Ref, test: Ref, yes: Ref, no: Ref) -> Ref;
    fn LLVMBuildPhi(builder: Ref, of: Ref, name: Text) -> Ref;
    fn LLVMBuildFence(builder: Ref, ordering: c_int, single_thread: Bool, name: Text) -> Ref;
    fn LLVMBuildLoad2(builder: Ref, of: Ref, address: Ref, name: Text) -> Ref;
    fn LLVMBuildStore(builder: Ref, value: Ref, address: Ref) -> Ref;
}
