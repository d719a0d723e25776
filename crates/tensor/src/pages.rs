//! Getting fresh memory from the kernel quickly. Page faults, not arithmetic, decide how long loading takes.
//!
//! A huge page is usually several times cheaper than 512 small ones. But a virtual machine hands
//! its idle huge pages back to the host, and then they cost several times more. So huge pages are
//! timed as they come, and small ones are used for as long as huge ones are slow.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Allocations this close are neighbours, with only the allocator's headers between them.
const NEIGHBOURLY: usize = 2 * PAGE;
/// About twice what the same memory costs in small pages.
const SLOW_HUGE_PAGE: Duration = Duration::from_micros(1500);
/// After a slow huge page, this many are passed over; then twice as many after the next.
const FIRST_PAUSE: usize = 4;

/// Faults in the buffers of one job, just before each part of them is written.
pub(crate) struct Pager {
    /// The addresses of the huge pages that the buffers fill, in order, and whether each was seen to.
    huge_pages: Vec<(usize, AtomicBool)>,
    pause_left: AtomicUsize,
    next_pause: AtomicUsize,
}

impl Pager {
    pub fn new<'a, T: 'a>(buffers: impl Iterator<Item = &'a [MaybeUninit<T>]>, bytes: u64) -> Self {
        let mut runs: Vec<_> =
            if bytes < HUGE_PAGE as u64 { Vec::new() } else { buffers.map(addresses).collect() };
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let joins = next.start <= run.end + NEIGHBOURLY;
            if joins {
                run.end = run.end.max(next.end);
            }
            joins
        });
        let huge_pages =
            runs.into_iter().flat_map(|run| whole_pages(run, HUGE_PAGE).step_by(HUGE_PAGE));
        Self {
            huge_pages: huge_pages.map(|page| (page, AtomicBool::new(false))).collect(),
            pause_left: AtomicUsize::new(0),
            next_pause: AtomicUsize::new(FIRST_PAUSE),
        }
    }

    pub fn prepare<T>(&self, piece: &[MaybeUninit<T>]) {
        let piece = addresses(piece);
        let first = self.huge_pages.partition_point(|(page, _)| page + HUGE_PAGE <= piece.start);
        for (page, seen) in
            self.huge_pages[first..].iter().take_while(|(page, _)| *page < piece.end)
        {
            if !seen.swap(true, Relaxed) {
                self.try_huge(*page..page + HUGE_PAGE);
            }
        }
        if piece.len() >= 8 * PAGE {
            advise(whole_pages(piece, PAGE), Advice::Populate);
        }
    }

    fn try_huge(&self, page: Range<usize>) {
        if self.pause_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
            return;
        }
        let started = Instant::now();
        // A page that an allocator's header has touched can only be collapsed; any other only faulted in.
        if !advise(page.clone(), Advice::Collapse) {
            advise(page.clone(), Advice::Huge);
            advise(page.start..page.start + PAGE, Advice::Populate);
        }
        if started.elapsed() < SLOW_HUGE_PAGE {
            self.next_pause.store(FIRST_PAUSE, Relaxed);
        } else {
            let pause = self.next_pause.load(Relaxed);
            self.pause_left.store(pause, Relaxed);
            self.next_pause.store(pause.saturating_mul(2), Relaxed);
        }
    }
}

fn addresses<T>(buffer: &[T]) -> Range<usize> {
    let range = buffer.as_ptr_range();
    range.start.addr()..range.end.addr()
}

fn whole_pages(range: Range<usize>, page: usize) -> Range<usize> {
    range.start.next_multiple_of(page)..range.end / page * page
}

enum Advice {
    Populate,
    Huge,
    Collapse,
}

/// Whether the kernel took the advice. If it does not, pages are faulted in as they are written.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise(pages: Range<usize>, advice: Advice) -> bool {
    const MADV_COLLAPSE: libc::c_int = 25;
    let advice = match advice {
        Advice::Populate => libc::MADV_POPULATE_WRITE,
        Advice::Huge => libc::MADV_HUGEPAGE,
        Advice::Collapse => MADV_COLLAPSE,
    };
    // SAFETY: each of these changes only which pages back the addresses, never what is read there.
    unsafe {
        libc::madvise(std::ptr::without_provenance_mut(pages.start), pages.len(), advice) == 0
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_: Range<usize>, _: Advice) -> bool {
    false
}
