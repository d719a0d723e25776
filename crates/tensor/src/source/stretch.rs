//! Joining the reads of neighbouring tensors into long requests.

use std::ops::Range;

use super::ByteSource;
use super::region::USUAL_HEADER;
use crate::{Result, Threads};

/// Stretches with at most this much between them are joined.
const GAP: u64 = 1 << 10;
/// Shorter requests spend much of their time waiting for the first byte. Longer ones share out badly.
const LONGEST: Range<u64> = 4 << 20..32 << 20;
/// Tied tensors overlap, so this many batches can grow side by side.
const MOST_TIED: usize = 8;

/// A range of a distant source.
pub(crate) struct Stretch<'a> {
    pub source: &'a dyn ByteSource,
    pub range: Range<u64>,
}

impl Stretch<'_> {
    fn place(&self) -> (usize, u64) {
        (std::ptr::from_ref(self.source).addr(), self.range.start)
    }

    /// Whether it has grown to hold `next`, which starts no earlier.
    fn takes_in(&mut self, next: &Self, longest: u64) -> bool {
        let joins = self.place().0 == next.place().0
            && (self.range.end.saturating_sub(USUAL_HEADER)..=self.range.end + GAP)
                .contains(&next.range.start)
            && next.range.start - self.range.start < longest;
        if joins {
            self.range.end = self.range.end.max(next.range.end);
        }
        joins
    }
}

/// Does `work` on each task, which reads its stretch if it has one. Neighbours go to one thread, in
/// the order in which they are stored.
pub(crate) fn for_each_in_stretches<'a, T: Send>(
    threads: Threads,
    tasks: impl Iterator<Item = (Option<Stretch<'a>>, T)>,
    bytes: u64,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let threads = threads.for_requests();
    let mut tasks: Vec<_> = tasks.collect();
    let stretches = tasks.iter().filter_map(|(stretch, _)| stretch.as_ref());
    let fetched: u64 = stretches.map(|it| it.range.end - it.range.start).sum();
    let longest = (fetched / threads.count_for(bytes) as u64).clamp(LONGEST.start, LONGEST.end);
    tasks.sort_by_key(|(stretch, _)| stretch.as_ref().map(Stretch::place));
    let mut batches: Vec<(Option<Stretch<'_>>, Vec<T>)> = Vec::new();
    for (stretch, task) in tasks {
        let home = batches.iter_mut().rev().take(MOST_TIED).find_map(|(so_far, batch)| {
            so_far.as_mut()?.takes_in(stretch.as_ref()?, longest).then_some(batch)
        });
        match home {
            Some(batch) => batch.push(task),
            None => batches.push((stretch, vec![task])),
        }
    }
    threads.for_each(batches.into_iter(), bytes, |(stretch, mut batch)| {
        let mut work_off = || batch.drain(..).try_for_each(&work);
        match stretch {
            Some(Stretch { source, range }) => source.read_through(range, &mut work_off),
            None => work_off(),
        }
    })
}
