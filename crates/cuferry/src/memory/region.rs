//! The untyped description that every view boils down to.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use parking_lot::RwLockWriteGuard;

use super::Allocation;
use crate::backend::Address;
use crate::order::{Access, Area, Resource, Use};
use crate::{Error, Result};

/// What a copy can read: a `&`[`Buffer`](crate::Buffer), a `&`[`PinnedBuffer`](crate::PinnedBuffer), a
/// [`Slice`](crate::Slice), a [`Matrix`](crate::Matrix) or a [`Symbol`](crate::Symbol).
#[diagnostic::on_unimplemented(
    message = "cannot copy `{T}` elements from a `{Self}`",
    note = "both sides of a copy have one element type; `Slice::cast` changes it, with checks",
    note = "for a static, pass `module.symbol(&NAME)?`"
)]
pub trait Source<T: Copy>: CanRead<T> {}

/// What a copy can write: a `&mut` buffer, a slice or matrix made from one, or a symbol.
#[diagnostic::on_unimplemented(
    message = "cannot copy `{T}` elements into a `{Self}`",
    note = "the destination must be mutable, and have the element type of the source",
    note = "for a static, pass `module.symbol(&NAME)?`"
)]
pub trait Destination<T: Copy>: CanWrite<T> {}

#[diagnostic::do_not_recommend]
impl<T: Copy, R: CanRead<T>> Source<T> for R {}
#[diagnostic::do_not_recommend]
impl<T: Copy, R: CanWrite<T>> Destination<T> for R {}

// These cannot be named outside the crate, so nobody else can declare a view readable or writable.
pub trait CanRead<T>: HasRegion {}
pub trait CanWrite<T>: HasRegion {}

/// For the element type of a view that may write. A subtype must not stand for it, as it must not in a `&mut [T]`.
pub type Invariant<T> = (T, fn(T));

pub trait HasRegion {
    fn region(&self) -> Region<'_>;
}

impl<R: HasRegion> HasRegion for &R {
    fn region(&self) -> Region<'_> {
        R::region(self)
    }
}

impl<R: HasRegion> HasRegion for &mut R {
    fn region(&self) -> Region<'_> {
        R::region(self)
    }
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Buffer(&'a Allocation),
    Symbol { resource: &'a Arc<Resource>, name: &'a str, kind: SymbolKind },
}

#[derive(Clone, Copy, PartialEq)]
pub enum SymbolKind {
    Constant,
    Global,
    /// Not the symbol itself, but the buffer that is bound to it.
    Bound,
}

impl fmt::Display for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Buffer(allocation) if allocation.resource.is_pinned() => {
                f.write_str("a pinned buffer")
            }
            Self::Buffer(_) => f.write_str("a buffer"),
            Self::Symbol { name, .. } => write!(f, "symbol `{name}`"),
        }
    }
}

/// Rows of bytes that lie inside their owner. A 1-D view is one row.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) owner: Owner<'a>,
    pub(crate) address: Address,
    pub(crate) row_bytes: usize,
    pub(crate) rows: usize,
    pub(crate) pitch: usize,
    /// Whether the user gave it this shape, so that a copy must respect it.
    pub(crate) is_matrix: bool,
}

impl<'a> Region<'a> {
    pub(crate) fn flat(owner: Owner<'a>, address: Address, bytes: usize) -> Self {
        Self { owner, address, row_bytes: bytes, rows: 1, pitch: bytes, is_matrix: false }
    }

    pub(crate) fn whole(allocation: &'a Allocation) -> Self {
        Self::flat(Owner::Buffer(allocation), allocation.address, allocation.bytes)
    }

    #[inline]
    pub(crate) fn resource(&self) -> &'a Arc<Resource> {
        match self.owner {
            Owner::Buffer(allocation) => &allocation.resource,
            Owner::Symbol { resource, .. } => resource,
        }
    }

    /// Keeps out the work that reaches this memory without borrowing it: other threads' launches of its
    /// module, and replays.
    #[inline]
    pub(crate) fn close_gate(&self) -> RwLockWriteGuard<'a, ()> {
        self.resource().gate.write()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.row_bytes * self.rows
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.rows > 1 && self.pitch != self.row_bytes
    }

    #[inline]
    pub(crate) fn area(&self) -> Area {
        let (row_bytes, rows) =
            if self.has_gaps() { (self.row_bytes, self.rows) } else { (self.bytes(), 1) };
        let pitch = self.pitch.max(row_bytes);
        Area {
            start: self.address,
            row_bytes: row_bytes as u64,
            rows: rows as u64,
            pitch: pitch as u64,
        }
    }

    /// Some of the bytes of a region without gaps.
    pub(crate) fn part(&self, bytes: Range<usize>) -> Self {
        Self::flat(self.owner, self.address + bytes.start as u64, bytes.len())
    }

    pub(crate) fn used_for(&self, access: Access) -> Use<'a> {
        Use {
            resource: Some(self.resource()),
            order: self.order_of(access),
            area: self.area(),
            access,
        }
    }

    /// Launches are ordered as readers of their module, so that they can overlap, yet they may change
    /// its globals. Any other access to one of those must therefore be ordered as a write.
    fn order_of(&self, access: Access) -> Access {
        if matches!(self.owner, Owner::Symbol { kind: SymbolKind::Global, .. }) {
            Access::Modify
        } else {
            access
        }
    }
}

/// Resolves `range` within `0..len`.
pub fn checked_range(
    range: impl RangeBounds<usize>,
    len: usize,
    unit: &'static str,
    of: Owner,
) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        Ok(start..end)
    } else {
        Err(Error::OutOfRange { unit, start, end, of: of.to_string(), len })
    }
}
