//! Writing one array, and an archive of them.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use tensorhold_tensor::{
    DType, Error, ErrorKind, Progress, Result, ResultExt, Tensor, write_tensors,
};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::header;

/// One long string among many short ones makes each as long, and all are held in memory.
const MOST_PADDED: usize = 256 << 20;

/// A `.npy` file that is laid out and checked, but not yet written. See the [crate] docs for an example.
pub struct NpyWriter {
    header: Vec<u8>,
    data: Tensor,
}

impl NpyWriter {
    /// Lays out a tensor, unless NumPy has no such type.
    pub fn new(tensor: &Tensor) -> Result<Self> {
        let dtype = tensor.dtype();
        let (descr, data) = match dtype.numpy_code() {
            Some(name) => (
                format!("{}{name}", if dtype.block_bytes() == 1 { '|' } else { '<' }),
                tensor.clone(),
            ),
            None if dtype == DType::String => {
                fixed_width(tensor).map_err(|error| tensor.locate(error))?
            }
            None => return Err(tensor.fault().unwrap_or_else(|| tensor.locate(unwritable(dtype)))),
        };
        Ok(Self { header: header::encode(&descr, tensor.shape()), data })
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.header.len() as u64 + self.data.byte_len()
    }

    /// Writes into an empty file that is open for reading and writing. `progress` counts tensor bytes.
    pub fn write(&self, file: &File, progress: Progress<'_>) -> Result<()> {
        write_tensors(file, &self.header, std::slice::from_ref(&self.data), progress)
    }
}

fn unwritable(dtype: DType) -> Error {
    ErrorKind::UnwritableType { format: "NumPy", dtype }.into()
}

/// Strings padded with zeros to one width: UTF-32 if they are all text, else bytes.
fn fixed_width(tensor: &Tensor) -> Result<(String, Tensor)> {
    let strings = tensor.to_strings()?;
    if strings.iter().any(|string| string.ends_with(b"\0")) {
        return Err(Error::unsupported("NumPy cannot hold a string that ends in a zero byte"));
    }
    let utf32 = |string: &[u8]| {
        Some(
            str::from_utf8(string).ok()?.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        )
    };
    let (kind, unit, encoded) =
        match strings.iter().map(|string| utf32(string)).collect::<Option<Vec<Vec<u8>>>>() {
            Some(encoded) => ("<U", 4, encoded),
            None => ("|S", 1, strings.iter().map(|string| string.to_vec()).collect()),
        };
    let width = encoded.iter().map(Vec::len).max().unwrap_or(0).max(unit);
    if width.saturating_mul(encoded.len()) > MOST_PADDED {
        return Err(Error::unsupported(format_args!(
            "padded to one width, the strings exceed the limit of {MOST_PADDED} bytes"
        )));
    }
    let padded: Vec<u8> = encoded
        .into_iter()
        .flat_map(|string| string.into_iter().chain(std::iter::repeat(0)).take(width))
        .collect();
    Ok((format!("{kind}{}", width / unit), Tensor::from_vec(&[padded.len()], padded)?))
}

/// An `.npz` file that is laid out and checked, but not yet written. The same tensors always give the same bytes.
///
/// ```
/// use tensorhold_numpy::NpzWriter;
/// use tensorhold_tensor::Tensor;
///
/// let file = tempfile::NamedTempFile::new()?;
/// NpzWriter::new([("bias", &Tensor::from_vec(&[1], vec![0.5_f32])?)])?.write(file.as_file(), &|_| ())?;
/// assert!(std::fs::read(file.path())?.starts_with(b"PK"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct NpzWriter {
    members: Vec<(String, NpyWriter)>,
}

impl NpzWriter {
    /// Lays out named tensors, or says which one the format cannot hold.
    pub fn new<'a>(tensors: impl IntoIterator<Item = (&'a str, &'a Tensor)>) -> Result<Self> {
        let member = |(name, tensor): (&str, &Tensor)| {
            // Python cuts a member's name at a NUL, and someone may unpack the archive.
            if name.contains('\0')
                || name.len() > 65_000
                || name.split(['/', '\\']).any(|part| part == "..")
            {
                return Err(Error::unsupported(
                    "this name is not safe in a zip archive; rename it",
                )
                .in_tensor(name));
            }
            Ok((format!("{name}.npy"), NpyWriter::new(tensor)?))
        };
        Ok(Self { members: tensors.into_iter().map(member).collect::<Result<_>>()? })
    }

    /// The size of the arrays, which the archive's own records add a little to.
    pub fn size(&self) -> u64 {
        self.members.iter().fold(0, |size, (_, array)| size.saturating_add(array.size()))
    }

    /// Writes into an empty file. `progress` counts tensor bytes.
    pub fn write(&self, file: &File, progress: Progress<'_>) -> Result<()> {
        let stored = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default());
        let mut zip = ZipWriter::new(BufWriter::new(FailsOnce { file, has_failed: false }));
        for (name, array) in &self.members {
            let options = stored.large_file(array.size() >= u32::MAX.into()).with_alignment(64);
            zip.start_file(name, options).map_err(io::Error::from).in_member(name)?;
            zip.write_all(&array.header)?;
            array.data.write_to(&mut zip)?;
            progress(array.data.byte_len());
        }
        let mut out = zip.finish().map_err(io::Error::from)?;
        out.flush()?;
        match out.get_ref().has_failed {
            true => Err(io::Error::other("a part of the archive was not written").into()),
            false => Ok(()),
        }
    }
}

/// A file that skips all writes after one has failed. A dropped `ZipWriter` writes on, and would
/// print a second failure to standard error.
struct FailsOnce<'a> {
    file: &'a File,
    has_failed: bool,
}

impl Write for FailsOnce<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.has_failed {
            true => self.file.seek_relative(bytes.len() as i64)?,
            false => self.file.write_all(bytes).inspect_err(|_| self.has_failed = true)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for FailsOnce<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
