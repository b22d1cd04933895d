//! Remembers who last used a resource.

use smallvec::SmallVec;

use super::{Access, Span, Stamp};

/// A history's place in the schedule. Keeping them there lets one lock serve a whole launch.
pub type HistoryId = usize;

#[derive(Default)]
pub struct History {
    writer: Option<Stamp>,
    /// The latest read on each queue since that write.
    readers: SmallVec<[Stamp; 4]>,
    /// Memory that is to read as zeros, and has not been filled yet.
    pub owed_zeros: Option<Span>,
}

impl History {
    /// The work that `access` must come after: a read follows the last write, and a write also
    /// follows the reads since.
    #[inline]
    pub(super) fn conflicts(&self, access: Access) -> impl Iterator<Item = Stamp> + Clone {
        let readers = if access == Access::Read { &[] } else { self.readers.as_slice() };
        self.writer.iter().chain(readers).copied()
    }

    #[inline]
    pub(super) fn add(&mut self, access: Access, stamp: Stamp) {
        if access != Access::Read {
            self.readers.clear();
            self.writer = Some(stamp);
        } else if let Some(earlier) = self.readers.iter_mut().find(|read| read.queue == stamp.queue)
        {
            *earlier = stamp;
        } else {
            self.readers.push(stamp);
        }
    }
}
