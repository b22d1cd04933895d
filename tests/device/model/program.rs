//! One thread's handles, each with what it should hold.

use std::array;

use cuferry::{Buffer, Device, Kernel, Module, PinnedBuffer, Stream};
use rand::rngs::SmallRng;
use test_kernels::model::TALLY;
use test_kernels::ordering::KEY;
use test_kernels::symbols::DATA;

use super::expected::{Element, Panics};
use super::launches::Kernels;
use super::replays::Recorded;
use crate::common::Result;

/// The number of elements in every buffer.
pub const LEN: usize = 300;
pub const BUFFERS: usize = 5;
pub const OWN_STREAMS: usize = 3;
/// The number of the stream that all the threads use. Nobody calls `synchronize` on it.
pub const SHARED_STREAM: usize = OWN_STREAMS;

/// What all the threads use.
pub struct Commons {
    pub device: Device,
    pub stream: Stream,
    /// A stream of another `Device`, which plays foreign code.
    pub foreign: Stream,
    pub tally: Kernel<(u32, usize)>,
    /// Is only read, and holds `values`.
    pub input: Buffer<u32>,
    pub values: Vec<u32>,
}

/// Memory, and what it should hold.
pub struct Modelled<B> {
    pub real: B,
    pub expected: Vec<Element>,
}

impl<B> Modelled<B> {
    pub fn zeroed(real: B) -> Self {
        Self { real, expected: vec![Ok(0); LEN] }
    }
}

pub struct Streams<'a> {
    pub own: [Stream; OWN_STREAMS],
    shared: &'a Stream,
}

impl Streams<'_> {
    pub fn get(&self, number: usize) -> &Stream {
        self.own.get(number).unwrap_or(self.shared)
    }
}

pub struct Program<'a> {
    pub commons: &'a Commons,
    pub rng: SmallRng,
    pub streams: Streams<'a>,
    pub module: Module,
    pub kernels: Kernels,
    pub buffers: Vec<Modelled<Buffer<u32>>>,
    pub pinned: Modelled<PinnedBuffer<u32>>,
    /// What the symbols should hold. `bound` is empty while no buffer is bound.
    pub key: Element,
    pub tally: Element,
    pub bound: Vec<Element>,
    pub recorded: Option<Recorded>,
    pub panics: Panics,
    pub shared_launches: u32,
}

impl<'a> Program<'a> {
    pub fn new(commons: &'a Commons, rng: SmallRng) -> cuferry::Result<Self> {
        let Commons { device, stream, .. } = commons;
        let module = device.load(&test_support::MODULE)?;
        Ok(Self {
            commons,
            rng,
            streams: Streams { own: array::from_fn(|_| device.stream().unwrap()), shared: stream },
            kernels: Kernels::of(&module)?,
            module,
            buffers: (0..BUFFERS).map(|_| Modelled::zeroed(stream.zeros(LEN).unwrap())).collect(),
            pinned: Modelled::zeroed(device.pinned(LEN)?),
            key: Ok(0),
            tally: Ok(0),
            bound: Vec::new(),
            recorded: None,
            panics: Panics::default(),
            shared_launches: 0,
        })
    }

    pub fn check_everything(&mut self) -> Result {
        let Self { streams, module, panics, .. } = self;
        for (number, stream) in streams.own.iter().enumerate() {
            panics.check_synchronize(number, stream);
        }
        let stream = streams.get(0);
        for buffer in &self.buffers {
            panics.check_read(stream.download(&buffer.real), &buffer.expected);
        }
        panics.check_read(stream.download(&self.pinned.real), &self.pinned.expected);
        panics.check_read(stream.download(module.bound(&DATA)?), &self.bound);
        panics.check_read(stream.download(module.symbol(&KEY)?), array::from_ref(&self.key));
        panics.check_read(stream.download(module.symbol(&TALLY)?), array::from_ref(&self.tally));
        Ok(())
    }
}
