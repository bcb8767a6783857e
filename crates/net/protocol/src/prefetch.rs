//! Prefetching. With many players, each one's state has left the CPU cache by their next turn. Reading it on
//! demand stalls once for each part, whereas reading it in one burst beforehand lets the stalls overlap.
//!
//! One player has too few parts to fill the CPU's queue of reads, and some are found only through others. So each step
//! of a chain is read for a whole batch of players, in a short loop.

/// How many players or entities are prefetched together. Their state must fit the cache until each has had its turn.
pub const PREFETCH_BATCH: usize = 16;
/// The most elements of one player's list that are prefetched.
pub(crate) const MAX_PREFETCHES: usize = 32;

/// Reads the value, only to bring it into the cache.
#[inline(always)]
pub fn prefetch<T: Copy>(value: Option<&T>) {
    std::hint::black_box(value.copied());
}

/// Prefetches the place of the next `push`.
#[inline(always)]
pub(crate) fn prefetch_end<T: Copy>(list: &mut Vec<T>) {
    prefetch(list.spare_capacity_mut().first());
}
