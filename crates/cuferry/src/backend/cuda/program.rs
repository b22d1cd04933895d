//! Has the driver compile PTX for this GPU.
//!
//! `cust`'s `Module` gives no compiler log and no address for a symbol, and keeps its handle private.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

use cuferry_device::__private::Entry;
use cuferry_ptx::Declarations;
use cust::context::{CurrentContext, ResourceLimit};
use cust::sys::{self, CUfunction_attribute, CUjit_option};
use parking_lot::Mutex;

use super::status::{UNSUPPORTED_PTX_VERSION, is_fatal};
use super::{Handle, PrimaryContext, Status};
use crate::backend::{Address, Function, Needs, Program};
use crate::{Error, GpuInfo, Result};

pub struct Module {
    raw: Handle<sys::CUmod_st>,
    context: PrimaryContext,
}

/// The reader has refused any NUL but those at the end.
fn c_string(text: &str) -> CString {
    CString::new(text.trim_end_matches('\0')).unwrap_or_default()
}

impl Module {
    pub(super) fn load(
        context: &PrimaryContext,
        gpu: &GpuInfo,
        name: &str,
        ptx: &str,
        declarations: &Declarations,
    ) -> Result<Self> {
        let refuse = |reason| Error::InvalidPtx { module: name.into(), reason };
        let (target, this_gpu) = (&declarations.target, gpu.capability.0 * 10 + gpu.capability.1);
        if target
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()
            .is_ok_and(|needed: u32| needed > this_gpu)
        {
            return Err(refuse(format!(
                "it was built for {target}, but this GPU is sm_{this_gpu}\n  help: build it for sm_{this_gpu} or older; cuferry-build reads CUFERRY_ARCH"
            )));
        }

        let _current = context.make_current()?;
        let text = c_string(ptx.trim_start_matches('\u{feff}'));
        let (mut raw, mut log) = (ptr::null_mut(), vec![0_u8; 8192]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            // Lets compute-sanitizer and profilers name Rust lines.
            CUjit_option::CU_JIT_GENERATE_LINE_INFO,
        ];
        let mut values: [*mut c_void; 3] = [
            log.as_mut_ptr().cast(),
            ptr::without_provenance_mut(log.len() - 1),
            ptr::without_provenance_mut(1),
        ];
        // SAFETY: the text ends in a NUL, each option has its value, and the log is as long as stated.
        let status = unsafe {
            sys::cuModuleLoadDataEx(
                &mut raw,
                text.as_ptr().cast(),
                3,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };

        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        match status.trying_to(format_args!("load `{name}`")) {
            Ok(()) => Ok(Self { raw: Handle(raw), context: context.clone() }),
            Err(Error::Driver { code: UNSUPPORTED_PTX_VERSION, .. }) => Err(refuse(format!(
                "it is PTX {}, which is too new for this driver (CUDA {}.{})\n{log}\n  help: update the driver",
                declarations.version, gpu.cuda_version.0, gpu.cuda_version.1
            ))),
            Err(Error::Driver { code, name, .. }) if !log.is_empty() && !is_fatal(code) => {
                Err(refuse(format!("{name} ({code})\n{log}")))
            }
            Err(other) => Err(other),
        }
    }

    fn find(&self, name: &str) -> Result<sys::CUfunction> {
        let _current = self.context.make_current()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the module is alive.
        unsafe { sys::cuModuleGetFunction(&mut raw, self.raw.0, c_string(name).as_ptr()) }
            .trying_to(format_args!("find kernel `{name}`"))?;
        Ok(raw)
    }

    fn size_of(&self, kernel: &str, attribute: CUfunction_attribute, what: &str) -> Result<usize> {
        let _current = self.context.make_current()?;
        let (raw, mut bytes) = (self.find(kernel)?, 0);
        // SAFETY: the function has just been found, and the pointer is to a local.
        unsafe { sys::cuFuncGetAttribute(&mut bytes, attribute, raw) }
            .trying_to(format_args!("ask how much {what} `{kernel}` has"))?;
        Ok(bytes as usize)
    }

    /// There is one stack size for all kernels, so it only ever grows.
    fn reserve_stack(&self, kernel: &str, for_calls: usize) -> Result<()> {
        // Two threads must not both read the old size, and then set it in the wrong order.
        static GROWING: Mutex<()> = Mutex::new(());
        let own_frame = CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
        let bytes = self.size_of(kernel, own_frame, "local memory")? + for_calls;
        let tried = format_args!(
            "set aside {bytes} bytes of stack for every thread that the GPU can hold, as `{kernel}` \
             needs (`#[kernel(stack = BYTES)]` can ask for less)"
        );
        let _growing = GROWING.lock();
        if CurrentContext::get_resource_limit(ResourceLimit::StackSize).trying_to(tried)? < bytes {
            CurrentContext::set_resource_limit(ResourceLimit::StackSize, bytes).trying_to(tried)?;
        }
        Ok(())
    }
}

impl Program for Module {
    fn address_of(&self, symbol: &str) -> Result<Address> {
        let _current = self.context.make_current()?;
        let mut address = 0;
        // SAFETY: the module is alive, and the size may be left out.
        unsafe {
            sys::cuModuleGetGlobal_v2(
                &mut address,
                ptr::null_mut(),
                self.raw.0,
                c_string(symbol).as_ptr(),
            )
        }
        .trying_to(format_args!("find symbol `{symbol}`"))?;
        Ok(address)
    }

    fn static_shared_bytes(&self, kernel: &str) -> Result<Option<usize>> {
        let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
        self.size_of(kernel, attribute, "shared memory").map(Some)
    }

    fn function(
        &self,
        name: &str,
        _: Option<Entry>,
        Needs { dynamic_shared_bytes, stack_bytes, .. }: Needs,
    ) -> Result<Function> {
        let _current = self.context.make_current()?;
        let raw = self.find(name)?;
        if dynamic_shared_bytes > 0 {
            // A kernel gets more than 48 KiB only by asking.
            let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function has just been found.
            unsafe { sys::cuFuncSetAttribute(raw, attribute, dynamic_shared_bytes as i32) }
                .trying_to(format_args!(
                    "allow `{name}` {dynamic_shared_bytes} bytes of shared memory"
                ))?;
        }
        if stack_bytes > 0 {
            self.reserve_stack(name, stack_bytes)?;
        }
        Ok(Arc::new(Handle(raw)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the layer above has waited for the module's launches.
        self.context.release(|| unsafe { sys::cuModuleUnload(self.raw.0) });
    }
}
