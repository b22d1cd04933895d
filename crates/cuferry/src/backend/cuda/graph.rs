//! Builds a CUDA graph that runs commands one after another.
//!
//! The nodes are added by hand. Capturing a stream would forbid other threads to allocate meanwhile.

use std::ptr;

use cust::sys::{self, CUgraph, CUgraphNode, CUmemorytype, CUresult};

use super::queue::{ArgumentPointers, MOST_PITCH, point_at_arguments};
use super::status::INVALID_VALUE;
use super::{Handle, PrimaryContext, Status, tall};
use crate::backend::{Address, Command, Launch, Rectangle, SavedCommand, own};
use crate::{Error, Result};

/// A graph that is ready to be launched.
pub struct CudaGraph {
    raw: Handle<sys::CUgraphExec_st>,
    context: PrimaryContext,
}

impl CudaGraph {
    /// # Safety
    /// The commands' memory and functions are alive, and each launch has its kernel's arguments.
    pub unsafe fn new(context: &PrimaryContext, commands: &[SavedCommand]) -> Result<Self> {
        let _current = context.make_current()?;
        let mut chain = Chain::new(context)?;
        for saved in commands {
            // SAFETY: the caller vouches for the command.
            saved.restore(|command| unsafe { chain.add(command) })?;
        }
        let mut raw = ptr::null_mut();
        // SAFETY: the graph is alive, and the pointer is to a local.
        unsafe { sys::cuGraphInstantiateWithFlags(&mut raw, chain.graph, 0) }
            .trying_to("finish a recording")?;
        Ok(Self { raw: Handle(raw), context: context.clone() })
    }

    pub fn as_raw(&self) -> sys::CUgraphExec {
        self.raw.0
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        self.context.release(|| unsafe { sys::cuGraphExecDestroy(self.raw.0) });
    }
}

/// A graph that is being built, while its context is current. Each node waits for the one before.
struct Chain {
    graph: CUgraph,
    last: Option<CUgraphNode>,
    context: sys::CUcontext,
}

/// The driver's functions that add a node of the kind `P` all begin with these parameters: the new
/// node, the graph, the nodes to wait for, their number, and a description.
trait AddNode<P>: FnOnce(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, &P) -> CUresult {}
impl<P, F> AddNode<P> for F where
    F: FnOnce(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, &P) -> CUresult
{
}

impl Chain {
    fn new(context: &PrimaryContext) -> Result<Self> {
        let mut graph = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuGraphCreate(&mut graph, 0) }.trying_to("start a recording")?;
        Ok(Self { graph, last: None, context: context.as_raw() })
    }

    fn append<P>(&mut self, description: &P, add_node: impl AddNode<P>) -> CUresult {
        let (mut node, earlier) = (ptr::null_mut(), self.last.as_slice());
        let first = earlier.first().map_or(ptr::null(), ptr::from_ref);
        let status = add_node(&mut node, self.graph, first, earlier.len(), description);
        if status == CUresult::CUDA_SUCCESS {
            self.last = Some(node);
        }
        status
    }

    /// # Safety
    /// The command's memory and function are alive, and a launch has its kernel's arguments.
    unsafe fn add(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Copy(copy) => self.add_copy(copy),
            Command::Fill { to, pattern, count } => self.add_fill(to, pattern, count),
            // SAFETY: the caller vouches for the launch, and its parts have its arguments.
            Command::Launch(launch) if tall::is_tall(&launch) => unsafe {
                tall::parts(launch).try_for_each(|part| self.add_launch(&part))
            },
            // SAFETY: the caller vouches for the launch.
            Command::Launch(launch) => unsafe { self.add_launch(&launch) },
        }
    }

    fn add_copy(&mut self, copy: Rectangle) -> Result<()> {
        if copy.rows == 1 || copy.from_pitch.max(copy.to_pitch) <= MOST_PITCH {
            match self.add_rectangle(copy) {
                // Within the device, the driver may refuse any pitch that it did not choose itself.
                Err(Error::Driver { code: INVALID_VALUE, .. }) if copy.rows > 1 => {}
                outcome => return outcome,
            }
        }
        copy.each_row().try_for_each(|row| self.add_rectangle(row))
    }

    fn add_rectangle(&mut self, copy: Rectangle) -> Result<()> {
        let pitch = |pitch| if copy.rows == 1 { 0 } else { pitch };
        let description = sys::CUDA_MEMCPY3D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcDevice: copy.from,
            srcPitch: pitch(copy.from_pitch),
            srcHeight: copy.rows,
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcHost: ptr::null(),
            srcArray: ptr::null_mut(),
            reserved0: ptr::null_mut(),
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstDevice: copy.to,
            dstPitch: pitch(copy.to_pitch),
            dstHeight: copy.rows,
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstHost: ptr::null_mut(),
            dstArray: ptr::null_mut(),
            reserved1: ptr::null_mut(),
            WidthInBytes: copy.row_bytes,
            Height: copy.rows,
            Depth: 1,
        };
        let context = self.context;
        // SAFETY: `append` passes a live graph and its nodes. No memory is touched before a launch.
        self.append(&description, |node, graph, earlier, count, copy| unsafe {
            sys::cuGraphAddMemcpyNode(node, graph, earlier, count, copy, context)
        })
        .trying_to(format_args!("record a copy of {} bytes", copy.row_bytes * copy.rows))
    }

    fn add_fill(&mut self, to: Address, pattern: &[u8], count: usize) -> Result<()> {
        let mut value = [0; 4];
        value[..pattern.len()].copy_from_slice(pattern);
        let description = sys::CUDA_MEMSET_NODE_PARAMS {
            dst: to,
            value: u32::from_le_bytes(value),
            elementSize: pattern.len() as u32,
            width: count,
            height: 1,
            pitch: 0,
        };
        let context = self.context;
        // SAFETY: `append` passes a live graph and its nodes. No memory is touched before a launch.
        self.append(&description, |node, graph, earlier, count, fill| unsafe {
            sys::cuGraphAddMemsetNode(node, graph, earlier, count, fill, context)
        })
        .trying_to(format_args!("record a fill of {} bytes", count * pattern.len()))
    }

    /// # Safety
    /// The function is alive, and these are its arguments.
    unsafe fn add_launch(&mut self, launch: &Launch) -> Result<()> {
        let mut arguments = ArgumentPointers::new();
        point_at_arguments(launch, &mut arguments);
        let description = sys::CUDA_KERNEL_NODE_PARAMS {
            func: own::<Handle<sys::CUfunc_st>>(&**launch.function).0,
            gridDimX: launch.grid[0],
            gridDimY: launch.grid[1],
            gridDimZ: launch.grid[2],
            blockDimX: launch.block[0],
            blockDimY: launch.block[1],
            blockDimZ: launch.block[2],
            sharedMemBytes: launch.shared_bytes as u32,
            kernelParams: arguments.as_mut_ptr(),
            extra: ptr::null_mut(),
        };
        // SAFETY: `append` passes a live graph and its nodes. The driver copies the arguments now.
        self.append(&description, |node, graph, earlier, count, launch| unsafe {
            sys::cuGraphAddKernelNode(node, graph, earlier, count, launch)
        })
        .trying_to(format_args!("record a launch of `{}`", launch.name))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again, and what was made from it does not need it.
        unsafe { sys::cuGraphDestroy(self.graph) };
    }
}
