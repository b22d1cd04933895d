//! Runs an element-wise kernel over host memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use bytemuck::Pod;

use super::arguments::StartsWithElements;
use super::launcher::{Hold, Launcher};
use super::list::{ArgumentList, Cover, Value};
use super::{Arguments, Kernel};
use crate::backend::{Address, Place};
use crate::memory::{Allocation, Region};
use crate::order::{Access, Channel};
use crate::transfer::{HostSides, SMALL_DOWNLOAD_BYTES, Slot};
use crate::{Buffer, Result, Stream};

impl<P: StartsWithElements> Kernel<P> {
    /// Runs the kernel on an ordinary slice, in place, and waits for it.
    ///
    /// The kernel's first parameter is an `Elements<T>`, which `values` stands for. `others` is a
    /// tuple of its remaining arguments, which it can only read; `()` if there are none.
    ///
    /// A large slice goes through the device in chunks, so that upload, kernel and download overlap,
    /// and it may be larger than the device's memory. Each chunk is a launch of its own, but the view
    /// reports the indices and the length of the whole slice.
    ///
    /// # Errors
    /// No work is left in flight, but **`values` may be partly changed**.
    pub fn apply(
        &self,
        stream: &Stream,
        values: &mut [P::Element],
        others: impl Arguments<P::Rest> + Copy,
    ) -> Result<()> {
        let (bytes, element_bytes) = (size_of_val(values), size_of::<P::Element>());
        let job = Job {
            launcher: &self.launcher,
            start: values.as_mut_ptr() as Address,
            len: values.len(),
            others,
            stays_on_host: bytes <= stream.staging.slot_bytes / 2,
            types: PhantomData::<fn(P)>,
        };
        if stream.fits_scratch(bytes, SMALL_DOWNLOAD_BYTES) {
            return job.run_in_scratch(&stream.channel);
        }
        self.launcher.check(&stream.channel, None, &job.pack_at(0, 0))?;
        // The chunks run on other queues, and must come after what this stream has been given.
        stream.channel.turn().wait()?;
        let hold = self.launcher.hold();
        let host = HostSides { fill_from: Some(job.start), drain_to: Some(job.start) };
        // SAFETY: the slice is borrowed mutably.
        let staged = unsafe {
            stream
                .staging
                .run(host, bytes, element_bytes, |slot, bytes| job.run_in_slot(&hold, slot, bytes))
        };
        staged.unwrap_or_else(|| job.run_unstaged(&hold, stream))
    }
}

/// Holds the slice as an address, because other threads copy chunks of it meanwhile.
struct Job<'a, P, A> {
    launcher: &'a Launcher,
    start: Address,
    len: usize,
    others: A,
    /// Whether the kernel works on the slots themselves, across the bus. That saves two commands for
    /// each chunk, which pays for a slice of a few megabytes.
    stays_on_host: bool,
    types: PhantomData<fn(P)>,
}

impl<T: Pod, P: StartsWithElements<Element = T>, A: Arguments<P::Rest>> Job<'_, P, A> {
    fn host(&self, index: usize) -> *mut T {
        (self.start as *mut T).wrapping_add(index)
    }

    /// The arguments, for `len` elements in memory that no tracker orders.
    fn pack_at(&self, address: Address, len: usize) -> ArgumentList<'_> {
        let mut list = ArgumentList { position: 1, ..ArgumentList::default() };
        list.values.extend([Value::Word(address), Value::Word(len as u64)]);
        self.others.pack_all(&mut list);
        list.cover = Cover::Groups(len);
        list
    }

    /// Launches on one chunk, which is in `region`.
    fn launch(
        &self,
        hold: &Hold,
        channel: &Channel,
        region: Region,
        chunk: &Range<usize>,
    ) -> Result<()> {
        let mut list = ArgumentList { position: 1, ..ArgumentList::default() };
        list.buffer::<T>(region, Access::Modify, &[chunk.len()], Cover::Groups(chunk.len()));
        self.others.pack_all(&mut list);
        // SAFETY: the kernel is safe and the types match. The other arguments are `Copy`, so none is a
        // second view, which `around` would not describe.
        unsafe {
            self.launcher.launch(hold, channel, None, &list, [chunk.start, self.len - chunk.end])
        }
    }

    /// For a tiny slice, two copy commands would cost more than letting the kernel reach across the bus.
    fn run_in_scratch(&self, channel: &Channel) -> Result<()> {
        let bytes = self.len * size_of::<T>();
        let hold = self.launcher.hold();
        let mut turn = channel.turn();
        let spot = turn.reserve(bytes)?;
        let list = self.pack_at(spot.data, self.len);
        let Some(shape) = self.launcher.check(channel, None, &list)? else { return Ok(()) };
        let staged = spot.data..spot.data + bytes as u64;
        // SAFETY: the spot holds the slice and stays ours while we have the turn. As in `launch`, the
        // kernel is sound for these arguments.
        unsafe {
            ptr::copy_nonoverlapping(self.host(0).cast(), spot.data as *mut u8, bytes);
            self.launcher.submit(
                &hold,
                &mut turn,
                spot,
                shape,
                &list,
                [0, 0],
                Some(staged.clone()),
            )?;
            drop(hold);
            let outcome = turn.wait_for_result(staged);
            if channel.context.options.checking {
                // If the input was spoiled, a panic of this launch would be left for the next to report.
                turn.synchronize()?;
            }
            outcome?;
            ptr::copy_nonoverlapping(spot.data as *const u8, self.host(0).cast(), bytes);
        }
        Ok(())
    }

    /// Queues the way of one chunk from its slot to the device and back.
    fn run_in_slot(
        &self,
        hold: &Hold,
        Slot { channel, pinned, on_device }: &mut Slot,
        bytes: Range<usize>,
    ) -> Result<()> {
        let chunk = bytes.start / size_of::<T>()..bytes.end / size_of::<T>();
        if self.stays_on_host {
            return self.launch(hold, channel, Region::whole(pinned).part(0..bytes.len()), &chunk);
        }
        let on_device = match on_device {
            Some(allocation) => allocation,
            None => {
                on_device.insert(Allocation::new(&channel.context, Place::Device, pinned.bytes)?)
            }
        };
        let [staged, resident] =
            [&*pinned, &*on_device].map(|whole| Region::whole(whole).part(0..bytes.len()));
        channel.copy(staged, resident)?;
        self.launch(hold, channel, resident, &chunk)?;
        channel.copy(resident, staged)
    }

    /// Without pinned slots nothing overlaps, but the result and the bound on memory are the same.
    fn run_unstaged(&self, hold: &Hold, stream: &Stream) -> Result<()> {
        let chunk_len =
            (stream.context().options.chunk_bytes / size_of::<T>()).min(self.len).max(1);
        let mut buffer = Buffer::<T>::uninitialized(stream, chunk_len)?;
        for start in (0..self.len).step_by(chunk_len) {
            let chunk = start..self.len.min(start + chunk_len);
            // SAFETY: the chunk lies inside the slice that `apply` has borrowed.
            let values = unsafe { std::slice::from_raw_parts_mut(self.host(start), chunk.len()) };
            stream.upload_into(values, buffer.slice_mut(..chunk.len())?)?;
            self.launch(
                hold,
                &stream.channel,
                Region::whole(&buffer.allocation).part(0..size_of_val(values)),
                &chunk,
            )?;
            stream.download_into(buffer.slice(..chunk.len())?, values)?;
        }
        Ok(())
    }
}
