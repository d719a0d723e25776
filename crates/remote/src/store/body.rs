//! The body of a reply, held to the length that it should have.

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use object_store::GetResult;
use tensorhold_tensor::{Bytes, Error, Result};

use super::site::Site;
use crate::fault;

pub(super) struct Body {
    stream: BoxStream<'static, object_store::Result<Bytes>>,
    len: u64,
    done: u64,
}

pub(super) enum Next {
    Bytes(Bytes),
    End,
    /// It ended too soon, so another request may do better.
    Broke(Error),
}

impl Body {
    pub fn new(reply: GetResult, len: u64) -> Self {
        Self { stream: reply.into_stream(), len, done: 0 }
    }

    pub fn done(&self) -> u64 {
        self.done
    }

    pub async fn next(&mut self, site: &Site) -> Result<Next> {
        match self.stream.next().await {
            Some(Ok(bytes)) => {
                self.done += bytes.len() as u64;
                if self.done > self.len {
                    return Err(fault::wrong_length(self.done, self.len));
                }
                Ok(Next::Bytes(bytes))
            }
            _ if self.done == self.len => Ok(Next::End),
            Some(Err(error)) => Ok(Next::Broke(site.fault(error))),
            None => Ok(Next::Broke(fault::wrong_length(self.done, self.len))),
        }
    }
}
