//! Getting fresh memory from the kernel quickly. Page faults, not arithmetic, decide how long loading takes.
//!
//! A huge page is usually several times cheaper than 512 small ones. But a virtual machine hands
//! its idle huge pages back to the host, and then they cost several times more. So huge pages are
//! timed as they come, and small ones are used for as long as huge ones are slow.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::Threads;

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Allocations this close are neighbours, with only the allocator's headers between them.
const NEIGHBOURLY: usize = 2 * PAGE;
/// About twice what a huge page's worth of small pages costs while the host has them ready.
const SLOW: Duration = Duration::from_micros(1500);
/// Slow huge pages also come singly among fast ones, so only this many in a row start a pause.
const SLOW_IN_A_ROW: usize = 3;
/// How many huge pages the first pause passes over. Each further slow one doubles that.
const FIRST_PAUSE: usize = 8;

/// Decides, for one job, whether the next huge page is worth asking for.
#[derive(Default)]
pub(crate) struct Pacing {
    pause_left: AtomicUsize,
    slow_in_a_row: AtomicUsize,
}

impl Pacing {
    /// Faults in a mapped part of a new file, just before it is written.
    pub fn prepare_file(&self, window: &[u8]) {
        for page in whole_pages(addresses(window), HUGE_PAGE).step_by(HUGE_PAGE) {
            self.unless_paused(|| {
                advise(page..page + HUGE_PAGE, Advice::Huge);
                advise(page..page + PAGE, Advice::Populate);
            });
        }
    }

    /// Whether it got the page.
    fn unless_paused(&self, get_huge_page: impl FnOnce()) -> bool {
        if self.pause_left.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
            return false;
        }
        let started = Instant::now();
        get_huge_page();
        if started.elapsed() < SLOW {
            self.slow_in_a_row.store(0, Relaxed);
        } else if let Some(further) =
            (self.slow_in_a_row.fetch_add(1, Relaxed) + 1).checked_sub(SLOW_IN_A_ROW)
        {
            self.pause_left.store(FIRST_PAUSE << further.min(8), Relaxed);
        }
        true
    }

    /// Faults in, with one call, whatever part of the range has no pages yet.
    fn populate(&self, range: Range<usize>) {
        let (started, share) = (Instant::now(), range.len() as f32 / HUGE_PAGE as f32);
        advise(whole_pages(range, PAGE), Advice::Populate);
        // Where small pages are as slow, they are being cut from huge ones, and a pause gains nothing.
        if share >= 0.5 && started.elapsed() > 2 * SLOW.mul_f32(share) {
            self.pause_left.store(0, Relaxed);
            self.slow_in_a_row.store(0, Relaxed);
        }
    }
}

/// Faults in the buffers of one job, just before each part of them is written.
pub(crate) struct Pager {
    /// The huge pages that the buffers fill, by address.
    huge_pages: Vec<HugePage>,
    /// Where the split ones are in that, in the order of their buffers.
    split: Vec<usize>,
    pacing: Pacing,
}

struct HugePage {
    address: usize,
    /// Whether a buffer starts in it. The allocator's header has then made it small pages, which can only be collapsed.
    is_split: bool,
    /// Whether it came as a huge page. A write during a collapse would fail that, so others wait.
    is_huge: OnceLock<bool>,
}

impl Pager {
    pub fn new<'a, T: 'a>(buffers: impl Iterator<Item = &'a [MaybeUninit<T>]>, bytes: u64) -> Self {
        let mut runs: Vec<_> =
            if bytes < HUGE_PAGE as u64 { Vec::new() } else { buffers.map(addresses).collect() };
        let mut starts: Vec<_> = runs.iter().map(|it| it.start / HUGE_PAGE * HUGE_PAGE).collect();
        starts.dedup();
        runs.sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let joins = next.start <= run.end + NEIGHBOURLY;
            if joins {
                run.end = run.end.max(next.end);
            }
            joins
        });
        let pages = runs.into_iter().flat_map(|run| whole_pages(run, HUGE_PAGE).step_by(HUGE_PAGE));
        let page = |address| HugePage { address, is_split: false, is_huge: OnceLock::new() };
        let mut huge_pages: Vec<_> = pages.map(page).collect();
        let find = |start| huge_pages.binary_search_by_key(start, |page| page.address).ok();
        let split: Vec<_> = starts.iter().filter_map(find).collect();
        split.iter().for_each(|&index| huge_pages[index].is_split = true);

        // Advised here, all at once: each such call would later stop every thread's page faults.
        for run in huge_pages.chunk_by(|a, b| a.range().end == b.address) {
            advise(run[0].address..run[0].address + run.len() * HUGE_PAGE, Advice::Huge);
        }
        Self { huge_pages, split, pacing: Pacing::default() }
    }

    /// Collapses the split pages. Only one thread can do so at a time, so one should run ahead with this.
    pub fn collapse_all(&self) {
        for page in self.split.iter().map(|&index| &self.huge_pages[index]) {
            self.get(page, || page.collapse());
        }
    }

    pub fn prepare<T>(&self, piece: &mut [MaybeUninit<T>]) {
        let (place, mut in_huge_pages) = (addresses(piece), 0);
        let first = self.huge_pages.partition_point(|page| page.address + HUGE_PAGE <= place.start);
        for page in self.huge_pages[first..].iter().take_while(|page| page.address < place.end) {
            let shared = page.address.max(place.start)..page.range().end.min(place.end);
            let touch = || {
                let first = &mut piece[(shared.start - place.start) / size_of::<T>()];
                *first = MaybeUninit::zeroed();
                black_box(first);
            };
            let is_huge = match page.is_split {
                true => self.get(page, || page.collapse()),
                // A sliver of a page is left to the piece that has the rest.
                false => shared.len() <= PAGE || self.get(page, touch),
            };
            in_huge_pages += if is_huge { shared.len() } else { 0 };
        }
        if place.len() - in_huge_pages >= 8 * PAGE {
            self.pacing.populate(place);
        }
    }

    /// Whether the page is huge, after `fault_in` if this is the first to ask.
    fn get(&self, page: &HugePage, fault_in: impl FnOnce()) -> bool {
        *page.is_huge.get_or_init(|| {
            let is_huge = self.pacing.unless_paused(fault_in);
            if !is_huge {
                advise(page.range(), Advice::Small);
            }
            is_huge
        })
    }
}

impl HugePage {
    fn range(&self) -> Range<usize> {
        self.address..self.address + HUGE_PAGE
    }

    fn collapse(&self) {
        advise(self.range(), Advice::Collapse);
    }
}

/// How many elements of a buffer lie before its first huge page.
pub(crate) fn before_huge_page<T>(buffer: &[T]) -> usize {
    buffer.as_ptr().align_offset(HUGE_PAGE).min(buffer.len())
}

/// The spare room of vectors that one thread is about to fill, which a second can fault in ahead of it.
///
/// ```
/// use tensorhold_tensor::{Room, Threads};
///
/// let (mut squares, mut room) = (Vec::new(), Room::default());
/// room.reserve(&mut squares, 1000);
/// room.fault_in_during(Threads::default(), || squares.extend((0..1000).map(|n| n * n)));
/// assert_eq!(squares.len(), 1000);
/// ```
#[derive(Debug, Default)]
pub struct Room(Vec<Range<usize>>);

impl Room {
    /// Makes room for about `count` more items. It reserves twice that, so that the vector seldom
    /// moves; what stays unused is never touched, and so costs no memory.
    pub fn reserve<T>(&mut self, vector: &mut Vec<T>, count: usize) {
        vector.reserve(2 * count);
        self.0.push(addresses(&vector.spare_capacity_mut()[..count]));
    }

    /// Does `work`, which fills all the vectors at an even pace.
    pub fn fault_in_during<R>(self, threads: Threads, work: impl FnOnce() -> R) -> R {
        const STEPS: usize = 16;
        if threads.count_for(self.0.iter().map(|room| room.len() as u64).sum()) == 1 {
            return work();
        }
        let fault_in = || {
            for (step, room) in
                (0..STEPS).flat_map(|step| self.0.iter().map(move |room| (step, room)))
            {
                let at = |step: usize| room.start + room.len() / STEPS * step;
                advise(whole_pages(at(step)..at(step + 1), PAGE), Advice::Populate);
            }
        };
        thread::scope(|scope| {
            // If there is no thread to be had, the pages are faulted in as they are written.
            let _ = thread::Builder::new().spawn_scoped(scope, fault_in);
            work()
        })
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
    Small,
    Collapse,
}

/// If the kernel does not take the advice, pages are faulted in as they are written.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise(pages: Range<usize>, advice: Advice) {
    const MADV_COLLAPSE: libc::c_int = 25;
    let advice = match advice {
        Advice::Populate => libc::MADV_POPULATE_WRITE,
        Advice::Huge => libc::MADV_HUGEPAGE,
        Advice::Small => libc::MADV_NOHUGEPAGE,
        Advice::Collapse => MADV_COLLAPSE,
    };
    // SAFETY: each of these changes only which pages back the addresses, never what is read there.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(pages.start), pages.len(), advice) };
}

#[cfg(not(target_os = "linux"))]
fn advise(_: Range<usize>, _: Advice) {}
