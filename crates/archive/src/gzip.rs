//! Inflating a gzipped tar, which cannot be read in place.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use tensorhold_tensor::{ErrorKind, Options, Region, Result};

use crate::ArchiveKind;
use crate::scratch::{Scratch, inflate_error};
use crate::windowed::Windowed;

/// A tar smaller than this stays in memory.
const MOST_IN_MEMORY: u64 = 2 << 20;
/// Long enough to hide the wait for a remote file.
const WINDOW: u64 = 6 << 20;

/// The tar inside a gzip file.
pub(crate) fn inflate(file: &Region, options: &Options) -> Result<Region> {
    let mut stream = Members(Some(GzDecoder::new(Windowed::new(file, WINDOW))));
    let mut head = Vec::new();
    stream.by_ref().take(MOST_IN_MEMORY).read_to_end(&mut head)?;
    let head = Region::in_memory(file.name(), head);
    if ArchiveKind::of(&head)? != Some(ArchiveKind::Tar) {
        let cause = "this is a gzip file with no tar inside; unpack it with gunzip first";
        return Err(ErrorKind::NotAModel(cause.into()).into());
    }
    if head.len() < MOST_IN_MEMORY {
        return Ok(head);
    }
    let scratch = Scratch::new(options.limits.expansion_allowed(file.len()));
    scratch.fill(0, head.reader().chain(stream), options.threads)?;
    scratch.contents(file.name())
}

/// All of a gzip file's members as one stream, less the padding that some `tar` programs put after
/// the last.
struct Members(Option<GzDecoder<Windowed>>);

impl Read for Members {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(out).map_err(inflate_error)?;
            if len > 0 || out.is_empty() {
                return Ok(len);
            }
            let another = member.get_mut().fill_buf()?.first() == Some(&0x1f);
            self.0 =
                self.0.take().filter(|_| another).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}
