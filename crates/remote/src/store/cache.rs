//! Turns the many small reads of headers and tiny tensors into few requests.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use tensorhold_tensor::{Bytes, Result};

use super::folder::lock;

/// A read at least this long is worth a request of its own.
pub(super) const LARGE: u64 = 128 << 10;
const LEAST_AHEAD: u64 = 4 << 10;
const MOST_AHEAD: u64 = 2 << 20;
/// A read that starts within this of a segment's end carries that segment's run on.
const NEAR: u64 = 512;
const MOST_BYTES: u64 = 8 << 20;
const MOST_SEGMENTS: usize = 512;

/// The ranges that were last fetched, of all the objects of a model.
#[derive(Default)]
pub(super) struct Cache(Mutex<VecDeque<Arc<Segment>>>);

pub(super) struct Segment {
    object: u64,
    pub range: Range<u64>,
    /// Doubles for as long as the reads follow one another.
    ahead: u64,
    /// The first reader fetches it, and the others wait.
    bytes: OnceLock<Result<Bytes>>,
}

impl Cache {
    /// The segment that holds the start of `wanted`, or `None` if that is better fetched as it is.
    pub fn segment(&self, object: u64, size: u64, wanted: Range<u64>) -> Option<Arc<Segment>> {
        let mut segments = lock(&self.0);
        let usable = || {
            let has_failed = |segment: &Segment| matches!(segment.bytes.get(), Some(Err(_)));
            segments.iter().rev().filter(move |it| it.object == object && !has_failed(it))
        };
        if let Some(segment) = usable().find(|it| it.range.contains(&wanted.start)) {
            return Some(segment.clone());
        }
        if wanted.end - wanted.start >= LARGE {
            return None;
        }
        let before = usable()
            .find(|it| wanted.start.checked_sub(it.range.end).is_some_and(|gap| gap <= NEAR));
        let ahead = before.map_or(LEAST_AHEAD, |before| MOST_AHEAD.min(before.ahead * 2));
        let next = usable().map(|it| it.range.start).filter(|&start| start > wanted.start).min();
        let end = wanted.end.max(wanted.start.saturating_add(ahead)).min(next.unwrap_or(size));
        let segment = Segment { object, range: wanted.start..end, ahead, bytes: OnceLock::new() };
        Some(keep(&mut segments, segment))
    }

    /// Keeps the first bytes of an object.
    pub fn start_with(&self, object: u64, head: Bytes) {
        let range = 0..head.len() as u64;
        let segment = Segment { object, range, ahead: LEAST_AHEAD, bytes: Ok(head).into() };
        keep(&mut lock(&self.0), segment);
    }
}

fn keep(segments: &mut VecDeque<Arc<Segment>>, segment: Segment) -> Arc<Segment> {
    let segment = Arc::new(segment);
    segments.push_back(segment.clone());
    let mut held: u64 = segments.iter().map(|it| it.len()).sum();
    while held > MOST_BYTES || segments.len() > MOST_SEGMENTS {
        held -= segments.pop_front().map_or(held, |oldest| oldest.len());
    }
    segment
}

impl Segment {
    fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn bytes(&self, fetch: impl FnOnce(u64, &mut [u8]) -> Result<()>) -> Result<&[u8]> {
        let fetched = self.bytes.get_or_init(|| {
            let mut bytes = vec![0; self.len() as usize];
            fetch(self.range.start, &mut bytes).map(|()| bytes.into())
        });
        fetched.as_deref().map_err(Clone::clone)
    }
}
