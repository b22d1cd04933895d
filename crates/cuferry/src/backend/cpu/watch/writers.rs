//! Which thread last wrote each element of a parameter.

use std::ops::Range;

use cuferry_device::__private::Line;

use super::memory::Known;
use super::shadow::{Shadow, entry};
use crate::Site;
use crate::backend::cpu::geometry::Layout;

/// A block, a rank in it, and a line.
type Writer = (u64, usize, Line);

/// A name, and the writer of each element.
type Parameter = (&'static str, Shadow<Option<Writer>>);

pub struct Writers {
    layout: Layout,
    parameters: Vec<Option<Parameter>>,
}

impl Writers {
    pub(super) fn new(layout: Layout) -> Self {
        Self { layout, parameters: Vec::new() }
    }

    pub(super) fn note(&mut self, known: Known, addresses: Range<usize>, writer: Writer) {
        let Known { number, memory } = known;
        if memory.is_static || memory.is_shared {
            return;
        }
        let index_of = |address| (address - memory.address) / memory.element_bytes;
        let make = || (memory.name, Shadow::new(memory.bytes.div_ceil(memory.element_bytes)));
        let (_, writers) = entry(&mut self.parameters, number, make);
        for index in index_of(addresses.start)..=index_of(addresses.end - 1) {
            *writers.get_mut(index) = Some(writer);
        }
    }

    pub fn of(&self, parameter: &str, index: usize) -> Option<Site> {
        let (_, writers) = self.parameters.iter().flatten().find(|(name, _)| *name == parameter)?;
        let (block, rank, at) = writers.get(index)??;
        Some(self.layout.site(block, rank, at))
    }
}
