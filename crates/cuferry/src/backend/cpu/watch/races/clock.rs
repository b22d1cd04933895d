//! The order that barriers give to the accesses of a block.

use std::rc::Rc;

use crate::backend::cpu::geometry::WARP;

/// When a thread did something. Blocks run one after another, so the time also tells the block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Moment {
    pub time: u64,
    pub rank: usize,
}

/// How far apart two threads are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    SameThread,
    SameWarp,
    SameBlock,
    OtherBlock,
}

/// All that a thread knows to have happened, at one moment.
#[derive(Clone)]
pub struct Past {
    pub now: Moment,
    pub block_start: u64,
    /// The block's start, if it has passed none.
    pub last_barrier: u64,
    /// For each lane of its warp, the time before which that lane's accesses are known.
    lanes: Option<Rc<[u64; WARP]>>,
}

impl Past {
    /// `other` is not of a later block.
    #[inline(always)]
    pub fn distance(&self, other: Moment) -> Distance {
        match other.rank ^ self.now.rank {
            _ if other.time < self.block_start => Distance::OtherBlock,
            0 => Distance::SameThread,
            1..WARP => Distance::SameWarp,
            _ => Distance::SameBlock,
        }
    }

    /// Whether `earlier` happens before this moment, through program order and barriers alone.
    #[inline(always)]
    pub fn holds(&self, earlier: Moment) -> bool {
        match (self.distance(earlier), &self.lanes) {
            (Distance::OtherBlock, _) => false,
            (Distance::SameThread, _) => earlier.time <= self.now.time,
            (Distance::SameWarp, Some(lanes)) => {
                earlier.time < self.last_barrier.max(lanes[earlier.rank % WARP])
            }
            _ => earlier.time < self.last_barrier,
        }
    }
}

/// The launch's time, which moves on whenever threads order their accesses.
pub struct Clock {
    /// The past of the thread that `turn_to` last named.
    current: Past,
    block_starts: Vec<u64>,
    /// The `lanes` of each thread's past. It is empty until a warp of the running block syncs.
    lanes: Vec<Option<Rc<[u64; WARP]>>>,
}

impl Clock {
    pub fn new() -> Self {
        let now = Moment { time: 0, rank: 0 };
        let current = Past { now, block_start: 0, last_barrier: 0, lanes: None };
        Self { current, block_starts: vec![0], lanes: Vec::new() }
    }

    #[inline(always)]
    pub fn turn_to(&mut self, rank: usize) {
        self.current.now.rank = rank;
        if !self.lanes.is_empty() {
            self.current.lanes = self.lanes.get(rank).cloned().flatten();
        }
    }

    #[inline(always)]
    pub fn past(&self) -> &Past {
        &self.current
    }

    /// The rank of the running block.
    pub fn block(&self) -> u64 {
        self.block_starts.len() as u64 - 1
    }

    /// The rank of the block that was running at `time`.
    pub fn block_at(&self, time: u64) -> u64 {
        self.block_starts.partition_point(|&start| start <= time) as u64 - 1
    }

    pub fn tick(&mut self) -> u64 {
        self.current.now.time += 1;
        self.current.now.time
    }

    pub fn pass_barrier(&mut self) {
        self.current.last_barrier = self.tick();
    }

    /// The lanes in `mask`, of the warp that begins at `first`, learn all that any of them knows.
    pub fn sync_warp(&mut self, first: usize, mask: u32) {
        let now = self.tick();
        self.lanes.resize(self.lanes.len().max(first + WARP), None);
        let warp = &mut self.lanes[first..];
        let is_named = |lane: usize| mask >> lane & 1 == 1;
        let members = || (0..WARP).filter(|&lane| is_named(lane));
        let best_known = |lane: usize| {
            members().filter_map(|member| Some(warp[member].as_ref()?[lane])).max().unwrap_or(0)
        };
        let known =
            Rc::new(std::array::from_fn(
                |lane| if is_named(lane) { now } else { best_known(lane) },
            ));
        members().for_each(|member| warp[member] = Some(Rc::clone(&known)));
    }

    pub fn next_block(&mut self) {
        self.current.block_start = self.tick();
        self.current.last_barrier = self.current.block_start;
        self.block_starts.push(self.current.block_start);
        self.current.lanes = None;
        self.lanes.clear();
    }
}
