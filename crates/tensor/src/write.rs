//! Writing tensors into a file, on all threads.

use std::fs::File;
use std::io::{self, Write};

use memmap2::{MmapMut, MmapOptions};

use crate::pages::Pacing;
use crate::{Error, Result, Tensor};

/// Is told how many more bytes have been done, from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// The part of the output that one thread maps and fills at a time.
const WINDOW: u64 = 4 << 20;

/// Writes `header` and then the canonical bytes of each tensor into `file`.
///
/// The file must be empty, open for reading and writing, and left alone by others meanwhile.
///
/// ```
/// use tensorhold_tensor::{Tensor, write_tensors};
///
/// let file = tempfile::NamedTempFile::new()?;
/// write_tensors(file.as_file(), b"head", &[Tensor::from_vec(&[2], vec![1_u8, 2])?], &|_| ())?;
/// assert_eq!(std::fs::read(file.path())?, b"head\x01\x02");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_tensors(
    mut file: &File,
    header: &[u8],
    tensors: &[Tensor],
    progress: Progress<'_>,
) -> Result<()> {
    if let Some(fault) = tensors.iter().find_map(Tensor::fault) {
        return Err(fault);
    }
    let mut starts = Vec::with_capacity(tensors.len());
    let mut end = header.len() as u64;
    for tensor in tensors {
        starts.push(end);
        end = end
            .checked_add(tensor.byte_len())
            .ok_or_else(|| Error::unsupported("the output's size overflows"))?;
    }
    file.write_all(header)?;
    if end < WINDOW || !reserve(file, end)? || map(file, 0, 1).is_err() {
        let mut out = io::BufWriter::with_capacity(256 << 10, file);
        for tensor in tensors {
            tensor.write_to(&mut out)?;
            progress(tensor.byte_len());
        }
        return Ok(out.flush()?);
    }
    let threads = tensors.first().map(Tensor::threads).unwrap_or_default();
    let pacing = Pacing::default();
    threads.for_each((0..end).step_by(WINDOW as usize), end, |window_start| {
        let window_end = end.min(window_start + WINDOW);
        let mut window = map(file, window_start, window_end - window_start)?;
        pacing.prepare_file(&window);
        let first = starts.partition_point(|&start| start <= window_start).saturating_sub(1);
        for (&start, tensor) in
            starts.iter().zip(tensors).skip(first).take_while(|(start, _)| **start < window_end)
        {
            let (from, to) = (start.max(window_start), (start + tensor.byte_len()).min(window_end));
            let out = &mut window[(from - window_start) as usize..(to - window_start) as usize];
            tensor.region().read_at(from - start, out).map_err(|error| tensor.locate(error))?;
            progress(to - from);
        }
        Ok(())
    })
}

/// Claims the disk space, and says whether that could be done. Without it, a full disk would
/// show itself as a signal while the map is written.
#[cfg(target_os = "linux")]
fn reserve(file: &File, len: u64) -> io::Result<bool> {
    match rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, len) {
        Err(rustix::io::Errno::OPNOTSUPP | rustix::io::Errno::NOSYS) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

#[cfg(not(target_os = "linux"))]
fn reserve(_: &File, _: u64) -> io::Result<bool> {
    Ok(false)
}

#[allow(unsafe_code)]
fn map(file: &File, offset: u64, len: u64) -> io::Result<MmapMut> {
    // SAFETY: the file is the caller's alone, its space is reserved, and no two windows overlap.
    unsafe { MmapOptions::new().offset(offset).len(len as usize).map_mut(file) }
}
