//! CUDA streams and events.

use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use cust::sys::{self, CUevent_flags, CUmemorytype, CUstream_flags};
use smallvec::SmallVec;

use super::status::INVALID_VALUE;
use super::{Handle, PrimaryContext, Status};
use crate::backend::{Address, Command, Launch, MOST_GRID, Marker, Queue, Rectangle, own};
use crate::{Error, Result};

pub struct Stream {
    raw: Handle<sys::CUstream_st>,
    context: PrimaryContext,
}

impl Stream {
    pub(super) fn new(context: &PrimaryContext) -> Result<Self> {
        let _current = context.make_current()?;
        let mut raw = ptr::null_mut();
        // `cust` drops this flag, which would tie every stream to the legacy default stream.
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuStreamCreate(&mut raw, CUstream_flags::CU_STREAM_NON_BLOCKING as u32) }
            .trying_to("create a stream")?;
        Ok(Self { raw: Handle(raw), context: context.clone() })
    }

    /// `cust`'s copies either use the legacy stream or panic on a wrong length.
    unsafe fn copy(&self, copy: Rectangle) -> Result<()> {
        let tried = format_args!("copy {} bytes", copy.row_bytes * copy.rows);
        // SAFETY: each row lies in memory that the caller of `enqueue` keeps alive and free of races.
        let copy_row =
            |(from, to)| unsafe { sys::cuMemcpyAsync(to, from, copy.row_bytes, self.raw.0) };
        let row_by_row = || copy.row_starts().try_for_each(|row| copy_row(row).trying_to(tried));
        let fits_2d_copy = copy.from_pitch.max(copy.to_pitch) <= i32::MAX as usize;
        if copy.rows == 1 || !fits_2d_copy {
            return row_by_row();
        }
        let description = sys::CUDA_MEMCPY2D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcDevice: copy.from,
            srcPitch: copy.from_pitch,
            srcXInBytes: 0,
            srcY: 0,
            srcHost: ptr::null(),
            srcArray: ptr::null_mut(),
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstDevice: copy.to,
            dstPitch: copy.to_pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstHost: ptr::null_mut(),
            dstArray: ptr::null_mut(),
            WidthInBytes: copy.row_bytes,
            Height: copy.rows,
        };
        // SAFETY: the caller vouches for both ranges.
        match unsafe { sys::cuMemcpy2DAsync_v2(&description, self.raw.0) }.trying_to(tried) {
            // Within the device, the driver may refuse any pitch that it did not choose itself.
            Err(Error::Driver { code: INVALID_VALUE, .. }) => row_by_row(),
            outcome => outcome,
        }
    }

    unsafe fn fill(&self, to: Address, pattern: &[u8], count: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range and its alignment.
        let status = unsafe {
            match pattern.len() {
                1 => sys::cuMemsetD8Async(to, pattern[0], count, self.raw.0),
                2 => sys::cuMemsetD16Async(
                    to,
                    bytemuck::pod_read_unaligned(pattern),
                    count,
                    self.raw.0,
                ),
                _ => sys::cuMemsetD32Async(
                    to,
                    bytemuck::pod_read_unaligned(pattern),
                    count,
                    self.raw.0,
                ),
            }
        };
        status.trying_to(format_args!("fill {} bytes", count * pattern.len()))
    }

    /// Runs a grid that is too tall for one launch in parts. The header tells each where it lies, so
    /// the kernel sees the indices of the whole.
    #[cold]
    unsafe fn launch_in_parts(&self, launch: &Launch) -> Result<()> {
        let (header, others) = launch.arguments.split_last().expect("a tall grid has a header");
        let [report, _, _]: [u64; 3] = bytemuck::pod_read_unaligned(header);
        let [width, height, depth] = launch.grid;
        let queued = (0..height).step_by(MOST_GRID[1] as usize).try_for_each(|above| {
            let rows = (height - above).min(MOST_GRID[1]);
            let header = [report, above.into(), (height - above - rows).into()];
            let arguments = &[others, &[bytemuck::bytes_of(&header)]].concat();
            // SAFETY: the part has the launch's own arguments, and blocks that no other part has.
            unsafe { self.launch(&Launch { grid: [width, rows, depth], arguments, ..*launch }) }
        });
        // After an error the caller takes it that nothing runs, so the earlier parts must end first.
        queued.inspect_err(|_| _ = self.synchronize())
    }

    unsafe fn launch(&self, launch: &Launch) -> Result<()> {
        let function = own::<Handle<sys::CUfunc_st>>(&**launch.function).0;
        let mut arguments = SmallVec::<[*mut c_void; 40]>::new();
        launch.arguments.iter().for_each(|bytes| arguments.push(bytes.as_ptr().cast_mut().cast()));
        let (grid, block, shared_bytes) = (launch.grid, launch.block, launch.shared_bytes as u32);
        // SAFETY: the caller vouches for the function and its arguments, which the driver only reads.
        let status = unsafe {
            let (stream, arguments) = (self.raw.0, arguments.as_mut_ptr());
            sys::cuLaunchKernel(
                function,
                grid[0],
                grid[1],
                grid[2],
                block[0],
                block[1],
                block[2],
                shared_bytes,
                stream,
                arguments,
                ptr::null_mut(),
            )
        };
        status.trying_to(format_args!("launch `{}`", launch.name))
    }
}

impl Queue for Stream {
    unsafe fn enqueue(&self, command: &Command) -> Result<()> {
        let _current = self.context.make_current()?;
        // SAFETY: the caller vouches for the command.
        unsafe {
            match command {
                Command::Copy(copy) => self.copy(*copy),
                Command::Fill { to, pattern, count } => self.fill(*to, pattern, *count),
                Command::Launch(launch) if launch.grid[1] > MOST_GRID[1] => {
                    self.launch_in_parts(launch)
                }
                Command::Launch(launch) => self.launch(launch),
            }
        }
    }

    // Waiting for one of `cust`'s events consumes it.
    fn mark(&self, timed: bool) -> Result<Box<dyn Marker>> {
        let _current = self.context.make_current()?;
        let flags = if timed {
            CUevent_flags::CU_EVENT_DEFAULT
        } else {
            CUevent_flags::CU_EVENT_DISABLE_TIMING
        };
        let mut raw = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuEventCreate(&mut raw, flags as u32) }.trying_to("create an event")?;
        let event = Event { raw: Handle(raw), context: self.context.clone() };
        // SAFETY: both handles are alive.
        unsafe { sys::cuEventRecord(raw, self.raw.0) }.trying_to("record an event")?;
        Ok(Box::new(event))
    }

    fn wait_for(&self, marker: &dyn Marker) -> Result<()> {
        let _current = self.context.make_current()?;
        // SAFETY: both handles are alive. The wait outlasts the event if it has to.
        unsafe { sys::cuStreamWaitEvent(self.raw.0, own::<Event>(marker).raw.0, 0) }
            .trying_to("make one stream wait for another")
    }

    fn is_idle(&self) -> Result<bool> {
        let _current = self.context.make_current()?;
        // SAFETY: the handle is alive.
        match unsafe { sys::cuStreamQuery(self.raw.0) } {
            sys::CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.trying_to("ask whether a stream has finished").map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        let _current = self.context.make_current()?;
        // SAFETY: the handle is alive.
        unsafe { sys::cuStreamSynchronize(self.raw.0) }.trying_to("wait for a stream")
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        self.context.release(|| unsafe { sys::cuStreamDestroy_v2(self.raw.0) });
    }
}

struct Event {
    raw: Handle<sys::CUevent_st>,
    context: PrimaryContext,
}

impl Marker for Event {
    fn synchronize(&self) -> Result<()> {
        let _current = self.context.make_current()?;
        // SAFETY: the handle is alive.
        unsafe { sys::cuEventSynchronize(self.raw.0) }.trying_to("wait for an event")
    }

    fn time_since(&self, earlier: &dyn Marker) -> Result<Duration> {
        let _current = self.context.make_current()?;
        let mut milliseconds = 0.0;
        // SAFETY: both handles are alive, and the pointer is to a local.
        unsafe {
            sys::cuEventElapsedTime(&mut milliseconds, own::<Event>(earlier).raw.0, self.raw.0)
        }
        .trying_to("time two events")?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        self.context.release(|| unsafe { sys::cuEventDestroy_v2(self.raw.0) });
    }
}
