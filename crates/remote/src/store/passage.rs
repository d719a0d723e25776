//! Reading a range of an object from front to back, out of one reply.

use std::io::Write;
use std::ops::Range;

use object_store::GetResult;
use tensorhold_tensor::{Bytes, Result};

use super::body::{Body, Next};
use super::object::Object;
use crate::network::ATTEMPTS;

/// Receiving this much only to drop it is cheaper than a new request or a new connection.
const MOST_SKIPPED: u64 = 64 << 10;
/// A reply that brings this much before it breaks off starts the count of attempts anew.
const HEADWAY: u64 = 4 << 20;

/// Asks at its first read, and again from wherever a reply breaks off.
pub(super) struct Passage {
    /// What is still to be given out.
    rest: Range<u64>,
    /// The start of that, which has come already.
    held: Bytes,
    body: Option<Body>,
    attempt: usize,
}

impl Passage {
    /// `reply` is one for this range that has come already.
    pub fn new(range: Range<u64>, reply: Option<GetResult>) -> Self {
        let body = reply.map(|reply| Body::new(reply, range.end - range.start));
        Self { rest: range, held: Bytes::new(), body, attempt: 1 }
    }

    /// How many of the `len` bytes at `offset` it can give.
    pub fn serves(&self, offset: u64, len: usize) -> usize {
        let is_next = offset.checked_sub(self.rest.start).is_some_and(|gap| gap <= MOST_SKIPPED);
        if is_next { self.rest.end.saturating_sub(offset).min(len as u64) as usize } else { 0 }
    }

    /// Fills `out`, all of which it [`serves`](Self::serves).
    pub async fn read_at(
        &mut self,
        object: &Object,
        offset: u64,
        mut out: &mut [u8],
    ) -> Result<()> {
        while !out.is_empty() {
            if self.held.is_empty() {
                self.receive(object).await?;
            }
            let taken = match offset.saturating_sub(self.rest.start) {
                0 => out.write(&self.held)?,
                gap => self.held.len().min(gap as usize),
            };
            self.held = self.held.slice(taken..);
            self.rest.start += taken as u64;
        }
        if self.rest.is_empty() { self.drain(object).await } else { Ok(()) }
    }

    async fn receive(&mut self, object: &Object) -> Result<()> {
        let Range { start, end } = self.rest;
        let body = match &mut self.body {
            Some(body) => body,
            none => none.insert(Body::new(object.request(start, end).await?, end - start)),
        };
        match body.next(object.site()).await? {
            Next::Bytes(bytes) => {
                if body.done() >= HEADWAY {
                    self.attempt = 1;
                }
                self.held = bytes;
            }
            Next::Broke(cause) if self.attempt == ATTEMPTS => return Err(cause),
            Next::Broke(_) | Next::End => (self.body, self.attempt) = (None, self.attempt + 1),
        }
        Ok(())
    }

    /// Receives a short rest, so that the connection can be used again.
    pub async fn finish(mut self, object: &Object) -> Result<()> {
        if self.rest.end - self.rest.start <= MOST_SKIPPED {
            self.drain(object).await
        } else {
            Ok(())
        }
    }

    /// Only a reply's end shows that it was not too long.
    async fn drain(&mut self, object: &Object) -> Result<()> {
        if let Some(mut body) = self.body.take() {
            while let Next::Bytes(_) = body.next(object.site()).await? {}
        }
        Ok(())
    }
}
