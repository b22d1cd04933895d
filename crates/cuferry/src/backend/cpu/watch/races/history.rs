//! What has been done to each cell.
//!
//! A cell's accesses come in *groups*: reads, atomic updates, or stores of one value. Each access
//! must be ordered after the whole group before its own. Three are enough to check that: two of the
//! current group, and the last of the one before.

use super::access::{Access, Conflict, Group, Kind};
use super::clock::Past;
use crate::backend::cpu::watch::shadow::Shadow;

/// The history of one memory's words.
pub struct History {
    latest: Shadow<Option<Access>>,
    /// These lie apart, because most cells are used only once.
    older: Shadow<Older>,
}

#[derive(Clone, Copy, Default)]
struct Older {
    /// The member of the group that is furthest from the latest. A thread that follows both of them
    /// follows all the others.
    furthest: Option<Access>,
    before: Option<Access>,
}

/// An earlier access that no barrier orders before a new one.
pub struct Suspect {
    pub conflict: Conflict,
    pub earlier: Access,
    /// The last access of the group before the latest.
    pub before: Option<Access>,
}

impl History {
    pub fn new(words: usize) -> Self {
        Self { latest: Shadow::new(words), older: Shadow::new(words) }
    }

    /// Forgets a word of shared memory, if the running block has not used it yet.
    #[inline(always)]
    pub fn forget_if_unused(&mut self, word: usize, past: &Past) -> bool {
        let latest = self.latest.get_mut(word);
        let is_unused = latest.is_none_or(|latest| latest.moment().time < past.block_start);
        if is_unused {
            (*latest, *self.older.get_mut(word)) = Default::default();
        }
        is_unused
    }

    /// With `continues`, `new` is a store that keeps the value, or an update that follows its own peek.
    #[inline(always)]
    pub fn add(
        &mut self,
        word: usize,
        new: Access,
        continues: bool,
        past: &Past,
        suspects: &mut Vec<Suspect>,
    ) {
        let kept = self.latest.get_mut(word);
        let Some(latest) = kept.replace(new) else { return };
        let older = self.older.get_mut(word);
        let Older { furthest, before } = *older;
        let mut check = |earlier: Option<Access>| {
            if let Some(earlier) = earlier
                && let Some(conflict) = new.conflict(past, earlier)
            {
                suspects.push(Suspect { conflict, earlier, before });
            }
        };

        let is_held = |old: Access| past.holds(old.moment());
        let begins_group = match (latest.group(), new.group()) {
            (Group::Reads, Group::Reads) | (Group::Updates, Group::Updates) => false,
            (Group::Stores, Group::Stores) => !continues,
            // Whatever would race with reading back one's own store races with that store too.
            (Group::Stores, Group::Reads) if latest.moment() == new.moment() => {
                return *kept = Some(latest);
            }
            (Group::Stores, _) | (_, Group::Stores) => true,
            _ => !continues && is_held(latest) && furthest.is_none_or(is_held),
        };
        let joins = !begins_group && latest.group() == new.group();
        if !joins || new.group() == Group::Updates {
            check(Some(latest));
            check(furthest);
        }
        if begins_group {
            return *older = Older { furthest: None, before: Some(latest) };
        }

        check(before);
        if joins {
            let worth = |old| worth_keeping(old, new, past);
            let best = furthest.filter(|&old| worth(old) >= worth(latest)).unwrap_or(latest);
            older.furthest = (worth(best) > 0).then_some(best);
        } else if new.group() == Group::Updates {
            older.furthest = None;
        } else {
            // Reads that go on beside updates are not kept, so that they cannot push those out.
            *kept = Some(latest);
        }
    }
}

/// Zero if whatever follows `new` follows `old` too. Otherwise, the further off the better.
#[inline(always)]
fn worth_keeping(old: Access, new: Access, past: &Past) -> u8 {
    if old.kind() == Kind::BlockAtomic && new.kind() != Kind::BlockAtomic {
        // It alone conflicts with the updates of other blocks.
        u8::MAX
    } else if past.holds(old.moment()) {
        0
    } else {
        past.distance(old.moment()) as u8
    }
}
