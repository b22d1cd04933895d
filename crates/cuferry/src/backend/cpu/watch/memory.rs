//! The parameters and statics of a launch, by address and by name.

use cuferry_device::__private::Memory;

/// A memory, with its place among those of the launch.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub number: usize,
    pub memory: &'a Memory,
}

impl Known<'_> {
    #[inline(always)]
    pub fn holds(self, address: usize) -> bool {
        address.wrapping_sub(self.memory.address) < self.memory.bytes
    }
}

/// A kernel has few, so a list beats a map.
#[derive(Default)]
pub struct Memories(Vec<Memory>);

impl Memories {
    /// Every thread tells of the same ones.
    #[inline]
    pub fn add(&mut self, new: Memory) {
        if !self.0.iter().any(|old| (old.address, old.bytes) == (new.address, new.bytes)) {
            self.0.push(Memory { name: new.name.rsplit("::").next().unwrap_or_default(), ..new });
        }
    }

    #[inline(always)]
    pub fn holding(&self, address: usize) -> Option<Known<'_>> {
        let mut all = self.0.iter().enumerate().map(|(number, memory)| Known { number, memory });
        all.find(|known| known.holds(address))
    }
}
