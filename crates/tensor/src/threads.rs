//! Sharing a job among threads.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use crate::{Error, Result};

/// Memory bandwidth is used up before this many threads are, and each one holds buffers.
const MOST_BY_DEFAULT: usize = 16;
/// A store serves each connection slowly, so this many threads wait on it however few cores there are.
const LEAST_FOR_REQUESTS: usize = 8;
/// Less work than this is done before a new thread has started.
const BYTES_WORTH_A_THREAD: u64 = 1 << 20;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));

thread_local! {
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// How many threads a large job may use. The default is one for each core, up to 16, and at
/// least 8 to load from a remote store.
///
/// Threads last only as long as their job. There is no pool, so a job cannot deadlock with the
/// caller's own, and a job started from inside another stays on its thread.
///
/// ```
/// use tensorhold_tensor::Threads;
///
/// let squares = Threads::new(2).map(1..4_u64, 1 << 30, |n| Ok(n * n))?;
/// assert_eq!(squares, [1, 4, 9]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    /// At most `count` threads, the caller's included; 0 is the default.
    pub const fn new(count: usize) -> Self {
        Self(count)
    }

    /// The threads for a job that mostly waits on a distant source.
    pub(crate) fn for_requests(self) -> Self {
        if self.0 == 0 { Self(CORES.clamp(LEAST_FOR_REQUESTS, MOST_BY_DEFAULT)) } else { self }
    }

    pub(crate) fn count_for(self, bytes: u64) -> usize {
        let worthwhile = usize::try_from(bytes / BYTES_WORTH_A_THREAD).unwrap_or(usize::MAX);
        match self.0 {
            _ if worthwhile < 2 || IS_WORKING.get() => 1,
            0 => worthwhile.min(*CORES).min(MOST_BY_DEFAULT),
            count => worthwhile.min(count),
        }
    }

    /// Does `work` on each task. `bytes` is about how much they all read or write together.
    ///
    /// Tasks start in order, so a file is read from front to back. The error is that of the first
    /// task that failed, whatever the number of threads.
    pub fn for_each<T: Send>(
        self,
        tasks: impl Iterator<Item = T> + Send,
        bytes: u64,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let count = self.count_for(bytes);
        if count == 1 {
            return { tasks }.try_for_each(work);
        }
        let queue = Mutex::new((tasks.enumerate(), None::<(usize, Error)>));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let (tasks, failure) = &mut *lock();
            if failure.is_some() { None } else { tasks.next() }
        };
        let worker = || {
            let _working = Working::start();
            while let Some((index, task)) = next() {
                if let Err(error) = work(task) {
                    let (_, failure) = &mut *lock();
                    if failure.as_ref().is_none_or(|(first, _)| index < *first) {
                        *failure = Some((index, error));
                    }
                }
            }
        };
        thread::scope(|scope| {
            // If the system has no more threads to give, those that did start do all the work.
            (1..count)
                .take_while(|_| thread::Builder::new().spawn_scoped(scope, worker).is_ok())
                .count();
            worker();
        });
        lock().1.take().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// As [`for_each`](Self::for_each), keeping the results in the order of their tasks.
    pub fn map<T: Send, R: Send>(
        self,
        tasks: impl Iterator<Item = T>,
        bytes: u64,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let tasks: Vec<T> = tasks.collect();
        let mut results: Vec<Option<R>> = tasks.iter().map(|_| None).collect();
        self.for_each(tasks.into_iter().zip(&mut results), bytes, |(task, result)| {
            *result = Some(work(task)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// Marks the thread as inside a job until it is dropped.
struct Working;

impl Working {
    fn start() -> Self {
        IS_WORKING.set(true);
        Self
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        IS_WORKING.set(false);
    }
}
