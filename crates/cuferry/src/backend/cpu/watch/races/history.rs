//! The shadow memory: what has been done to each word.
//!
//! For each kind of access it keeps two: the latest, and the one that is furthest from that. A thread
//! that barriers order after both is ordered after all the others of that kind too.

use cuferry_device::__private::Action;

use super::access::Access;
use super::clock::{Distance, Past};
use crate::backend::cpu::explain::Kind;
use crate::backend::cpu::watch::shadow::Shadow;

/// The latest access of a kind, and the furthest.
type Pair = [Option<Access>; 2];

/// The history of one memory's words.
pub struct History {
    is_shared: bool,
    reads: Shadow<Pair>,
    /// The `set`s of the present value. Those need no order among themselves.
    writes: Shadow<Pair>,
    /// The `set`s of the value before.
    overwritten: Shadow<Pair>,
    loads: Shadow<Pair>,
    updates: Shadow<Pair>,
    /// The last atomic read, if it has seen all the updates so far.
    observer: Shadow<Option<Access>>,
}

impl History {
    pub fn new(words: usize, is_shared: bool) -> Self {
        let [reads, writes, overwritten, loads, updates] = [(); 5].map(|()| Shadow::new(words));
        Self { is_shared, reads, writes, overwritten, loads, updates, observer: Shadow::new(words) }
    }

    pub fn latest_read(&self, word: usize) -> Option<Access> {
        self.reads.get(word)?[0]
    }

    /// Adds to `suspects` the earlier accesses that conflict with `new`, and that no barrier orders before it.
    #[inline(always)]
    pub fn add(
        &mut self,
        word: usize,
        new: Access,
        action: Action,
        past: &Past,
        suspects: &mut Vec<Access>,
    ) {
        // Shared memory is another block's as soon as the next one starts.
        let is_stale =
            |old: Access| self.is_shared && past.distance(old.moment()) == Distance::OtherBlock;
        let mut check = |shadow: &Shadow<Pair>| {
            let pair = shadow.get(word).unwrap_or_default().into_iter().flatten();
            suspects.extend(pair.filter(|&old| conflict(old, new, past) && !is_stale(old)));
        };
        let writes = self.writes.get(word).unwrap_or_default();
        // Whatever would race with reading back one's own `set` races with that `set` too.
        if new.kind() == Kind::Read && writes[0].is_some_and(|own| own.moment() == new.moment()) {
            return;
        }

        let keeps_value = matches!(action, Action::Set { changes_value: false });
        check(if keeps_value { &self.overwritten } else { &self.writes });
        // The thread that has seen a counter's last value may reset it.
        let observer = self.observer.get(word).flatten().filter(|_| new.kind() == Kind::Write);
        if !observer.is_some_and(|read| past.holds(read.moment())) {
            check(&self.updates);
        }
        if matches!(new.kind(), Kind::Write | Kind::Update) {
            check(&self.reads);
            check(&self.loads);
        }

        if new.is_atomic() {
            *self.observer.get_mut(word) = (!matches!(action, Action::Store(_))).then_some(new);
        } else if new.kind() == Kind::Write && !keeps_value && writes[0].is_some() {
            *self.overwritten.get_mut(word) = std::mem::take(self.writes.get_mut(word));
        }
        let [latest, furthest] = match new.kind() {
            Kind::Read => self.reads.get_mut(word),
            Kind::Write => self.writes.get_mut(word),
            Kind::Load => self.loads.get_mut(word),
            Kind::Update => self.updates.get_mut(word),
        };
        let worth = |old: Option<Access>| {
            old.filter(|&old| !is_stale(old)).map_or(0, |old| worth_keeping(old, new, past))
        };
        let best =
            [latest.replace(new), *furthest].into_iter().max_by_key(|&old| worth(old)).flatten();
        *furthest = best.filter(|_| worth(best) > 0);
    }
}

/// Whether two accesses, of which at least one writes, lack an order that they need. Two atomic ones
/// need none, if each is within the other's scope.
#[inline(always)]
fn conflict(old: Access, new: Access, past: &Past) -> bool {
    let is_out_of_scope = (old.is_block_scoped() || new.is_block_scoped())
        && past.distance(old.moment()) == Distance::OtherBlock;
    (!old.is_atomic() || !new.is_atomic() || is_out_of_scope) && !past.holds(old.moment())
}

/// Zero if whatever follows `new` follows `old` too. Otherwise, the further off the better.
#[inline(always)]
fn worth_keeping(old: Access, new: Access, past: &Past) -> u8 {
    if old.is_block_scoped() && !new.is_block_scoped() {
        // It alone conflicts with the atomics of other blocks.
        u8::MAX
    } else if past.holds(old.moment()) {
        0
    } else {
        past.distance(old.moment()) as u8
    }
}
