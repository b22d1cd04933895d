//! Checking mode's look at the guard bands after a launch.

use std::sync::Arc;

use super::list::ArgumentList;
use crate::backend::{Address, Command};
use crate::memory::{GUARD_BYTES, GUARD_PATTERN, Owner};
use crate::order::{Access, Channel};
use crate::{Error, Launched, Result};

/// Launch `number` has just finished.
pub fn check(channel: &Channel, kernel: &Arc<str>, number: u64, list: &ArgumentList) -> Result<()> {
    let context = &channel.context;
    for argument in &list.buffers {
        let Owner::Buffer(allocation) = argument.region.owner else { continue };
        for guard in allocation.guards().into_iter().flatten() {
            let mut band = [0; GUARD_BYTES];
            // SAFETY: the band is part of the allocation, and the local array is as long.
            unsafe {
                channel.run_untracked(&Command::copy(
                    guard,
                    band.as_mut_ptr() as Address,
                    GUARD_BYTES,
                ))
            }?;
            let Some(damage) = band.iter().position(|&byte| byte != GUARD_PATTERN) else {
                continue;
            };

            let offset = (guard + damage as u64).wrapping_sub(argument.region.address) as isize;
            context.explain(allocation.paint_guards())?;
            let mut schedule = context.schedule.lock();
            let error = Error::OutOfBounds {
                launch: Launched { kernel: kernel.clone(), number },
                argument: argument.position,
                index: offset.div_euclid(argument.element_bytes as isize),
                len: argument.region.bytes() / argument.element_bytes,
            };
            for output in list.buffers.iter().filter(|buffer| buffer.access != Access::Read) {
                schedule.settle(output.region.area(), Some(&error));
            }
            return Err(error);
        }
    }
    Ok(())
}
