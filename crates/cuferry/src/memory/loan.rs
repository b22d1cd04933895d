//! Memory that is borrowed for work whose arguments the compiler cannot see.

use std::fmt;

use super::{Destination, HasRegion, Region, Source};
use crate::order::{Access, Use};

/// A borrow of a buffer, a symbol or a part of one, for [`Stream::lend`](crate::Stream::lend) or
/// [`Recording::replay_with`](crate::Recording::replay_with), which have examples.
pub struct Loan<'a> {
    memory: Box<dyn HasRegion + 'a>,
    access: Access,
}

impl<'a> Loan<'a> {
    /// The work may only read it.
    ///
    /// ```
    /// # use cuferry::Loan;
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let buffer = stream.upload(&[1, 2, 3, 4])?;
    /// // Foreign code that `Stream::lend` gives this to may only read it.
    /// let loan = Loan::read(buffer.slice(2..)?);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn read<T: Copy>(memory: impl Source<T> + 'a) -> Self {
        Self { memory: Box::new(memory), access: Access::Read }
    }

    /// The work may read it and write it.
    ///
    /// ```
    /// # use cuferry::Loan;
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// // Foreign code that `Stream::lend` gives this to may read and write it.
    /// let loan = Loan::write(&mut buffer);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn write<T: Copy>(memory: impl Destination<T> + 'a) -> Self {
        Self { memory: Box::new(memory), access: Access::Modify }
    }

    pub(crate) fn region(&self) -> Region<'_> {
        self.memory.region()
    }

    pub(crate) fn as_use(&self) -> Use<'_> {
        self.region().used_for(self.access)
    }
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let purpose = if self.access == Access::Read { "read" } else { "write" };
        write!(f, "{}, to {purpose}", self.region().owner)
    }
}
