//! Joining the reads of neighbouring tensors into long requests.

use std::ops::Range;

use super::ByteSource;
use crate::{Result, Threads};

/// Stretches with at most this much between them are joined.
const GAP: u64 = 1 << 10;
/// Shorter requests spend much of their time waiting for the first byte. Longer ones share out badly.
const LONGEST: Range<u64> = 4 << 20..32 << 20;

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
            && next.range.start <= self.range.end + GAP
            && next.range.end - self.range.start <= longest;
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
    let longest = (bytes / threads.count_for(bytes) as u64).clamp(LONGEST.start, LONGEST.end);
    let mut tasks: Vec<_> = tasks.collect();
    tasks.sort_by_key(|(stretch, _)| stretch.as_ref().map(Stretch::place));
    let mut batches: Vec<(Option<Stretch<'_>>, Vec<T>)> = Vec::new();
    for (stretch, task) in tasks {
        if let (Some((Some(last), batch)), Some(next)) = (batches.last_mut(), &stretch)
            && last.takes_in(next, longest)
        {
            batch.push(task);
        } else {
            batches.push((stretch, vec![task]));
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
