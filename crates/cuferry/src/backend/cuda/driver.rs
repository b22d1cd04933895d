//! Defines the `cu*` functions that `cust` calls, as forwarders into a driver opened at run time.
//!
//! That is what lets a program build with no CUDA toolkit and start with no driver. It also closes a
//! hole: `cust`'s status type is an enum from CUDA 11.4, and a newer code in it would be undefined
//! behaviour. A forwarder returns only codes that the enum has, and keeps the real one aside.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the signatures are the driver's")]

use std::cell::Cell;
use std::error::Error as _;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::{LazyLock, OnceLock};

use cust::sys::{self, *};
use libloading::Library;

use crate::{Error, Result};

const FILE: &str = "libcuda.so.1";

static DRIVER: LazyLock<Result<Library>> = LazyLock::new(|| {
    // SAFETY: loading NVIDIA's driver runs only its own initializers.
    unsafe { Library::new(FILE) }.map_err(|error| {
        let reason = error.source().unwrap_or(&error).to_string();
        if reason.starts_with(FILE) && reason.ends_with("No such file or directory") {
            Error::NoGpu { reason: "no NVIDIA driver is installed" }
        } else {
            Error::BrokenDriver { reason }
        }
    })
});

/// Why a forwarder failed.
#[derive(Clone, Copy)]
pub enum Refusal {
    Status(u32),
    Missing(&'static str),
}

thread_local! {
    static LAST_REFUSAL: Cell<Refusal> = const { Cell::new(Refusal::Status(0)) };
}

pub fn library() -> Result<&'static Library> {
    DRIVER.as_ref().map_err(Error::clone)
}

/// The cause of this thread's latest failed call.
pub fn last_refusal() -> Refusal {
    LAST_REFUSAL.get()
}

#[cold]
fn fail(refusal: Refusal) -> CUresult {
    LAST_REFUSAL.set(refusal);
    match refusal {
        Refusal::Status(
            code @ (1..=8
            | 34
            | 100..=102
            | 200..=202
            | 205..=224
            | 300..=304
            | 400
            | 401
            | 500
            | 600
            | 700..=705
            | 708..=720
            | 800..=809
            | 900..=911),
        ) => {
            // SAFETY: these are the values of the enum.
            unsafe { std::mem::transmute::<u32, CUresult>(code) }
        }
        _ => CUresult::CUDA_ERROR_UNKNOWN,
    }
}

macro_rules! forward {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> CUresult {
            // Fails to compile unless the signature is the one that `cust` declares.
            const _: unsafe extern "C" fn($($type),*) -> CUresult = sys::$name;

            static REAL: OnceLock<Option<unsafe extern "C" fn($($type),*) -> u32>> = OnceLock::new();
            // SAFETY: the driver's function has this signature.
            let find = || unsafe { library().ok()?.get(stringify!($name)) }.ok().map(|found| *found);
            let Some(real) = REAL.get_or_init(find) else {
                return fail(Refusal::Missing(stringify!($name)));
            };
            // SAFETY: the caller keeps the driver's rules.
            match unsafe { real($($parameter),*) } {
                0 => CUresult::CUDA_SUCCESS,
                code => fail(Refusal::Status(code)),
            }
        }
    )*};
}

forward! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, len: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxGetLimit(value: *mut usize, limit: CUlimit);
    cuCtxSetLimit(limit: CUlimit, value: usize);

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);
    cuPointerGetAttribute(value: *mut c_void, attribute: CUpointer_attribute, address: CUdeviceptr);
    cuMemHostAlloc(address: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemFreeHost(address: *mut c_void);
    cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream);
    cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: CUstream);
    cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: CUstream);
    cuMemsetD32Async(to: CUdeviceptr, value: u32, count: usize, stream: CUstream);

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamDestroy_v2(stream: CUstream);
    cuStreamQuery(stream: CUstream);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventDestroy_v2(event: CUevent);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphDestroy(graph: CUgraph);
    cuGraphAddKernelNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, launch: *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphAddMemcpyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, copy: *const CUDA_MEMCPY3D, context: CUcontext);
    cuGraphAddMemsetNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, fill: *const CUDA_MEMSET_NODE_PARAMS, context: CUcontext);
    cuGraphInstantiateWithFlags(runnable: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphLaunch(runnable: CUgraphExec, stream: CUstream);
    cuGraphExecDestroy(runnable: CUgraphExec);

    cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void);
    cuModuleUnload(module: CUmodule);
    cuModuleGetGlobal_v2(address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
    cuLaunchKernel(
        function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint, block_y: c_uint, block_z: c_uint,
        shared_bytes: c_uint, stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );

    // cuferry calls none of these. They let a program that links it also use `cust`'s everyday API.
    cuGetErrorString(error: CUresult, text: *mut *const c_char);
    cuCtxSynchronize();
    cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: c_uint);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    cuMemcpyDtoH_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize);
    cuMemcpyDtoD_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemsetD8_v2(to: CUdeviceptr, value: u8, count: usize);
    cuMemAllocHost_v2(address: *mut *mut c_void, bytes: usize);
    cuOccupancyMaxPotentialBlockSize(
        grid: *mut c_int, block: *mut c_int, function: CUfunction, shared_for: CUoccupancyB2DSize, shared_bytes: usize, limit: c_int
    );
}
