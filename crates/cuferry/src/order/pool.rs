//! Keeps the memory of dropped buffers for the next ones.
//!
//! A block comes back at once, even if queued work still uses it, and keeps its history. The next
//! owner begins by overwriting it. That write waits for the old work as any other would, and clears
//! the old data and the old poison.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::history::{History, HistoryId};
use super::schedule::Schedule;
use super::{Access, Context, QueueId};
use crate::backend::{Address, Place};
use crate::{DeviceInfo, Options, Result};

/// The driver hands out memory in multiples of this.
const GRAIN: usize = 512;
/// With this many blocks of the right size busy on other queues, waiting for one beats a new one.
const MOST_BUSY: usize = 16;
/// The CPU device's memory is the program's own, and a new allocation there is cheap.
const MOST_ON_CPU: usize = 256 << 20;

/// One allocation of device memory.
#[derive(Clone, Copy)]
pub struct Block {
    pub address: Address,
    bytes: usize,
    pub(super) history: HistoryId,
}

pub struct Pool {
    limit: usize,
    /// What the blocks take. It changes under their lock, and any wait may read it without.
    bytes: AtomicUsize,
    blocks: Mutex<Blocks>,
    /// Held while blocks are on their way to the driver, so that nobody finds the memory full then.
    shrinking: Mutex<()>,
}

/// Each block has a number, which counts up as blocks come back.
#[derive(Default)]
struct Blocks {
    by_size: BTreeMap<Key, Block>,
    /// The size that goes with each number.
    by_age: BTreeMap<u64, usize>,
    next_number: u64,
}

/// A size and a number.
type Key = (usize, u64);

impl Block {
    fn footprint(&self) -> usize {
        self.bytes.next_multiple_of(GRAIN)
    }

    /// # Safety
    /// Nobody owns the block, and all the work on it has finished.
    unsafe fn free(self, context: &Context) {
        let mut schedule = context.schedule.lock();
        schedule.histories.remove(self.history);
        schedule.settle((self.address..self.address + self.bytes as u64).into(), None);
        drop(schedule);
        // SAFETY: the block came from `allocate`, and the caller says that it is out of use.
        unsafe { context.backend.free(Place::Device, self.address, self.bytes) }
    }
}

impl Blocks {
    /// Those that hold `bytes` and waste at most an eighth, the smallest first.
    fn fitting(&self, bytes: usize) -> impl Iterator<Item = (Key, &Block)> {
        let most = bytes.saturating_add(bytes / 8).saturating_add(GRAIN);
        self.by_size.range((bytes, 0)..=(most, u64::MAX)).map(|(key, block)| (*key, block))
    }

    fn oldest_first(&self) -> impl Iterator<Item = (Key, &Block)> {
        self.by_age
            .iter()
            .map(|(&number, &bytes)| ((bytes, number), &self.by_size[&(bytes, number)]))
    }

    /// A block whose first use on `queue` would not have to wait for another queue.
    fn ready(&self, schedule: &Schedule, bytes: usize, queue: Option<QueueId>) -> Option<Key> {
        let is_ready = |(_, block): &(Key, &Block)| {
            schedule.unfinished(block.history).all(|work| Some(work.queue) == queue)
        };
        self.fitting(bytes).take(MOST_BUSY).find(is_ready).map(|(key, _)| key)
    }
}

impl Pool {
    pub fn new(options: &Options, device: &DeviceInfo) -> Self {
        let most = if device.gpu.is_some() { usize::MAX } else { MOST_ON_CPU };
        let usual = (device.memory_bytes / 4).min(most);
        Self {
            // Guard bands and tools such as compute-sanitizer need an allocation for each buffer.
            limit: if options.checking { 0 } else { options.pool_bytes.unwrap_or(usual) },
            bytes: AtomicUsize::new(0),
            blocks: Mutex::default(),
            shrinking: Mutex::default(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.limit > 0
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    fn remove(&self, blocks: &mut Blocks, key: Key) -> Block {
        blocks.by_age.remove(&key.1);
        let block = blocks.by_size.remove(&key).expect("the key is that of a block");
        self.bytes.fetch_sub(block.footprint(), Relaxed);
        block
    }

    /// A block of at least `bytes`, which is not zero, for a first use on `queue` or else by the host.
    pub(super) fn take(
        &self,
        context: &Context,
        bytes: usize,
        queue: Option<QueueId>,
    ) -> Result<Block> {
        if let Some(block) = self.reuse(context, bytes, queue) {
            return Ok(block);
        }
        // This waits only if more than the limit has been dropped with work still queued on it.
        if self.bytes() > self.limit {
            self.shrink_to(context, self.limit)?;
        }
        let address = context.with_room(|| context.backend.allocate(Place::Device, bytes))?;
        let history = context.schedule.lock().histories.insert(History::default());
        Ok(Block { address, bytes, history })
    }

    fn reuse(&self, context: &Context, bytes: usize, queue: Option<QueueId>) -> Option<Block> {
        let mut blocks = self.blocks.lock();
        let (smallest, _) = blocks.fitting(bytes).next()?;
        let mut schedule = context.schedule.lock();
        let key = blocks.ready(&schedule, bytes, queue).or_else(|| {
            schedule.poll();
            let are_many = blocks.fitting(bytes).nth(MOST_BUSY - 1).is_some();
            blocks.ready(&schedule, bytes, queue).or(are_many.then_some(smallest))
        })?;
        let block = self.remove(&mut blocks, key);
        schedule.histories[block.history].owed_zeros = None;
        Some(block)
    }

    /// Never waits for the device.
    pub(super) fn give_back(&self, context: &Context, block: Block) {
        let mut blocks = self.blocks.lock();
        let number = blocks.next_number;
        blocks.next_number += 1;
        blocks.by_size.insert((block.bytes, number), block);
        blocks.by_age.insert(number, block.bytes);
        self.bytes.fetch_add(block.footprint(), Relaxed);
        drop(blocks);
        if self.bytes() > self.limit {
            context.schedule.lock().poll();
            self.trim(context);
        }
    }

    /// While the pool is over its limit, frees the oldest blocks that no work uses.
    #[inline]
    pub(super) fn trim(&self, context: &Context) {
        while self.bytes() > self.limit {
            // Whoever is shrinking the pool will see to it.
            let Some(_shrinking) = self.shrinking.try_lock() else { return };
            let Some(block) = self.remove_oldest_idle(context) else { return };
            // SAFETY: the block was in the pool, and its work has finished.
            unsafe { block.free(context) }
        }
    }

    fn remove_oldest_idle(&self, context: &Context) -> Option<Block> {
        let mut blocks = self.blocks.lock();
        let schedule = context.schedule.lock();
        let is_idle = |block: &Block| schedule.unfinished(block.history).next().is_none();
        let (key, _) = blocks.oldest_first().find(|(_, block)| is_idle(block))?;
        Some(self.remove(&mut blocks, key))
    }

    /// Frees blocks until the pool holds at most `bytes`, and waits for their work if it must.
    pub fn shrink_to(&self, context: &Context, bytes: usize) -> Result<()> {
        let _shrinking = self.shrinking.lock();
        let remove_oldest = || {
            let mut blocks = self.blocks.lock();
            let (key, _) = blocks.oldest_first().next()?;
            Some(self.remove(&mut blocks, key))
        };
        while self.bytes() > bytes
            && let Some(block) = self.remove_oldest_idle(context).or_else(remove_oldest)
        {
            // If the wait fails the device may still use the block, so that is leaked.
            context.wait_for_conflicts(block.history, Access::Overwrite)?;
            // SAFETY: the block was in the pool, and its work has just been waited for.
            unsafe { block.free(context) }
        }
        Ok(())
    }
}
