//! One version of one object, as a byte source.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::SystemTime;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use object_store::{GetOptions, GetResult, ObjectMeta, ObjectStore};
use reqwest::StatusCode;
use tensorhold_tensor::{ByteSource, ErrorKind, Options, Region, Result, merged_runs};
use tokio::sync::Semaphore;

use super::body::{Body, Next};
use super::cache::{Cache, LARGE};
use super::folder::lock;
use super::passage::Passage;
use super::site::{Site, status_of};
use crate::Remote;
use crate::network::{ATTEMPTS, wait};

/// The first request asks for this much, which holds most headers.
const HEAD: u64 = 64 << 10;
/// A longer read is split into requests that run at the same time.
const PART: usize = 16 << 20;
const MOST_REQUESTS: usize = 64;
const MERGE_GAP: u64 = 1 << 10;

/// What the objects of one model share.
pub(super) struct Session {
    pub site: Arc<Site>,
    remote: Remote,
    options: Options,
    cache: Cache,
    requests: Semaphore,
    objects: AtomicU64,
}

impl Session {
    pub fn new(site: Arc<Site>, remote: &Remote, options: &Options) -> Self {
        Self {
            site,
            remote: remote.clone(),
            options: options.clone(),
            cache: Cache::default(),
            requests: Semaphore::new(MOST_REQUESTS),
            objects: AtomicU64::new(0),
        }
    }
}

/// One request tells the size and the version, and brings the start. A signed link allows no `HEAD`.
pub(super) fn open(session: &Arc<Session>, key: &str, name: &str) -> Result<Region> {
    let (store, path) = session.site.locate(key)?;
    wait(async {
        let first = match store.get_opts(&path, GetOptions::new().with_range(Some(0..HEAD))).await {
            Ok(first) if can_be_told_apart(&first.meta) => first,
            // An empty object has no range to give.
            Err(error) if !ignores_ranges(&error) && !is_past_the_end(&error) => {
                return Err(session.site.fault(error));
            }
            _ => return download(session, &*store, &path, name).await,
        };
        let id = session.objects.fetch_add(1, Ordering::Relaxed);
        let (meta, passages) = (first.meta.clone(), Mutex::default());
        let object = Object { session: session.clone(), id, store, path, meta, passages };
        let mut head = vec![0; HEAD.min(object.size()) as usize];
        object.fetch_part(0, &mut head, Some(first)).await?;
        session.cache.start_with(id, head.into());
        Ok(Region::new(name, object))
    })
}

/// Whether a later version of the object would show as such. A time counts only whole seconds.
fn can_be_told_apart(meta: &ObjectMeta) -> bool {
    let age = SystemTime::from(meta.last_modified).elapsed();
    let is_settled = meta.last_modified.timestamp() != 0 && age.is_ok_and(|age| age.as_secs() > 1);
    meta.e_tag.is_some() || is_settled
}

fn ignores_ranges(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::NotSupported { .. })
}

fn is_past_the_end(error: &object_store::Error) -> bool {
    status_of(error) == Some(StatusCode::RANGE_NOT_SATISFIABLE)
}

/// Fetches the object in one request, into a file that has no name.
async fn download(
    session: &Session,
    store: &dyn ObjectStore,
    path: &Path,
    name: &str,
) -> Result<Region> {
    let mut file = tempfile::tempfile()?;
    let mut attempt = 1;
    loop {
        let reply = store.get_opts(path, GetOptions::new()).await;
        let reply = reply.map_err(|error| session.site.fault(error))?;
        let (total, mut done) = (reply.meta.size, 0);
        let mut body = Body::new(reply, total);
        let broke = loop {
            match body.next(&session.site).await? {
                Next::Bytes(bytes) => {
                    done += bytes.len() as u64;
                    session.remote.report(name, done, total);
                    file.write_all(&bytes)?;
                }
                Next::End => return Region::from_file(name, file, &session.options),
                Next::Broke(cause) => break cause,
            }
        };
        if attempt == ATTEMPTS {
            return Err(broke);
        }
        attempt += 1;
        file.set_len(0)?;
        file.rewind()?;
    }
}

pub(super) struct Object {
    session: Arc<Session>,
    id: u64,
    store: Arc<dyn ObjectStore>,
    path: Path,
    /// As the first reply had it. Every other must agree.
    meta: ObjectMeta,
    /// The range that each thread is reading through.
    passages: Mutex<HashMap<ThreadId, Passage>>,
}

impl Object {
    async fn fetch(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let parts = out.chunks_mut(PART).zip((offset..).step_by(PART));
        concurrently(parts.map(|(part, offset)| self.fetch_part(offset, part, None))).await
    }

    /// `reply` is one that has come already.
    async fn fetch_part(
        &self,
        offset: u64,
        out: &mut [u8],
        reply: Option<GetResult>,
    ) -> Result<()> {
        let _turn = self.session.requests.acquire().await;
        Passage::new(offset..offset + out.len() as u64, reply).read_at(self, offset, out).await
    }

    /// Fills as much of `out` as this thread's passage can, and gives the rest.
    fn read_from_passage<'a>(&self, offset: u64, out: &'a mut [u8]) -> Result<&'a mut [u8]> {
        let thread = thread::current().id();
        let Some(mut passage) = lock(&self.passages).remove(&thread) else { return Ok(out) };
        let (served, rest) = out.split_at_mut(passage.serves(offset, out.len()));
        if !served.is_empty() {
            wait(passage.read_at(self, offset, served))?;
        }
        lock(&self.passages).insert(thread, passage);
        Ok(rest)
    }

    pub fn site(&self) -> &Site {
        &self.session.site
    }

    /// The versions are compared here, since many servers ignore `If-Match` or have weak tags.
    pub async fn request(&self, start: u64, end: u64) -> Result<GetResult> {
        let version = |meta: &ObjectMeta| match &meta.e_tag {
            Some(tag) => (meta.size, Ok(tag.clone())),
            None => (meta.size, Err(meta.last_modified)),
        };
        let options = GetOptions::new().with_range(Some(start..end));
        match self.store.get_opts(&self.path, options).await {
            Ok(reply) if version(&reply.meta) == version(&self.meta) => Ok(reply),
            Err(error) if !is_past_the_end(&error) => Err(self.session.site.fault(error)),
            _ => Err(ErrorKind::Changed.into()),
        }
    }
}

async fn concurrently(jobs: impl Iterator<Item: Future<Output = Result<()>>>) -> Result<()> {
    stream::iter(jobs).buffer_unordered(MOST_REQUESTS).try_collect().await
}

impl ByteSource for Object {
    fn size(&self) -> u64 {
        self.meta.size
    }

    fn is_distant(&self) -> bool {
        true
    }

    fn read_through(&self, range: Range<u64>, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        // A short range is likely to be in the cache, or worth keeping there.
        if range.end - range.start < LARGE {
            return work();
        }
        let thread = thread::current().id();
        lock(&self.passages).insert(thread, Passage::new(range, None));
        let outcome = work();
        let passage = lock(&self.passages).remove(&thread);
        outcome?;
        passage.map_or(Ok(()), |passage| wait(passage.finish(self)))
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let end = offset + out.len() as u64;
        let mut out = self.read_from_passage(offset, out)?;
        let fetch = |offset, out: &mut [u8]| wait(self.fetch(offset, out));
        while !out.is_empty() {
            let start = end - out.len() as u64;
            let Some(segment) = self.session.cache.segment(self.id, self.size(), start..end) else {
                return fetch(start, out);
            };
            // A slice takes as much as fits.
            let _ = out.write(&segment.bytes(fetch)?[(start - segment.range.start) as usize..])?;
        }
        Ok(())
    }

    fn read_runs(&self, starts: &[u64], run_len: usize, out: &mut [u8]) -> Result<()> {
        let gap = self.session.remote.merge_gap.unwrap_or(MERGE_GAP);
        let groups = merged_runs(starts, run_len, gap, out);
        wait(concurrently(groups.map(|mut runs| async move {
            let mut window = Vec::new();
            self.fetch(runs.start(), runs.buffer(&mut window)).await?;
            runs.scatter(&window);
            Ok(())
        })))
    }
}
