//! A marker, as a CUDA event. Not `cust`'s, which a stream can wait for only once.

use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use cust::sys::{self, CUevent_flags};
use parking_lot::Mutex;

use super::{Handle, PrimaryContext, Status};
use crate::Result;
use crate::backend::{Marker, own};

/// A queue's untimed events that are out of use. Recording one again costs a third of making one.
pub struct SpareEvents {
    events: Mutex<Vec<Handle<sys::CUevent_st>>>,
    context: PrimaryContext,
}

pub struct Event {
    raw: Handle<sys::CUevent_st>,
    is_timed: bool,
    spares: Arc<SpareEvents>,
}

impl SpareEvents {
    pub fn new(context: &PrimaryContext) -> Arc<Self> {
        Arc::new(Self { events: Mutex::default(), context: context.clone() })
    }

    /// Marks the end of the work on `stream`.
    ///
    /// # Safety
    /// `stream` is a live stream of this context, or null for its default stream.
    pub unsafe fn record(self: &Arc<Self>, stream: sys::CUstream, is_timed: bool) -> Result<Event> {
        let _current = self.context.make_current()?;
        let spare = if is_timed { None } else { self.events.lock().pop() };
        let raw = spare.map_or_else(|| create(is_timed), Ok)?;
        let event = Event { raw, is_timed, spares: self.clone() };
        // SAFETY: both handles are alive. A stream that waits for an earlier record keeps to that one.
        unsafe { sys::cuEventRecord(event.raw.0, stream) }.trying_to("record an event")?;
        Ok(event)
    }

    /// # Safety
    /// The handle is not used again.
    unsafe fn destroy(&self, event: &Handle<sys::CUevent_st>) {
        // SAFETY: the caller gives the handle up. The driver keeps the event until it is reached.
        self.context.release(|| unsafe { sys::cuEventDestroy_v2(event.0) });
    }
}

fn create(is_timed: bool) -> Result<Handle<sys::CUevent_st>> {
    let flags = match is_timed {
        true => CUevent_flags::CU_EVENT_DEFAULT,
        false => CUevent_flags::CU_EVENT_DISABLE_TIMING,
    };
    let mut raw = ptr::null_mut();
    // SAFETY: the pointer is to a local.
    unsafe { sys::cuEventCreate(&mut raw, flags as u32) }.trying_to("create an event")?;
    Ok(Handle(raw))
}

impl Event {
    pub fn as_raw(&self) -> sys::CUevent {
        self.raw.0
    }
}

impl Marker for Event {
    fn is_reached(&self) -> Result<bool> {
        let _current = self.spares.context.make_current()?;
        // SAFETY: the handle is alive.
        match unsafe { sys::cuEventQuery(self.raw.0) } {
            sys::CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.trying_to("ask whether an event is past").map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        let _current = self.spares.context.make_current()?;
        // SAFETY: the handle is alive.
        unsafe { sys::cuEventSynchronize(self.raw.0) }.trying_to("wait for an event")
    }

    fn time_since(&self, earlier: &dyn Marker) -> Result<Duration> {
        let _current = self.spares.context.make_current()?;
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
        if self.is_timed {
            // SAFETY: this was its last use.
            unsafe { self.spares.destroy(&self.raw) }
        } else {
            self.spares.events.lock().push(Handle(self.raw.0));
        }
    }
}

impl Drop for SpareEvents {
    fn drop(&mut self) {
        // SAFETY: the list is not used again.
        self.events.lock().iter().for_each(|event| unsafe { self.destroy(event) });
    }
}
