//! Finding the members of a zip.

use std::sync::Arc;

use tensorhold_tensor::{Crc, Error, Options, Region, Result, ResultExt};
use zip::read::{ArchiveOffset, Config};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::Archive;
use crate::deflated::Deflated;
use crate::scratch::Scratch;
use crate::windowed::Windowed;

/// Holds the directory of about a thousand members.
const WINDOW: u64 = 96 << 10;
const LOCAL_HEADER_LEN: usize = 30;
const CRC32: Crc = Crc::new(0xedb8_8320, crc32fast::hash);

/// What a member's name is taken for.
#[derive(Clone, Copy)]
pub(crate) enum Names {
    Paths,
    Keys,
}

pub(crate) fn read(file: &Region, options: &Options, names: Names) -> Result<Archive> {
    // With a guessed offset, a zip inside a cut-off zip could be taken for the whole.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let zip =
        ZipArchive::with_config(config, Windowed::new(file, WINDOW)).map_err(directory_error)?;
    if zip.has_duplicate_names() {
        return Err(same_name());
    }
    let scratch = Arc::new(Scratch::new(options.limits.expansion_allowed(file.len())));
    let mut archive = Archive::with_capacity(zip.len());

    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(directory_error)?;
        if entry.is_dir() {
            continue;
        }
        let name = String::from_utf8_lossy(entry.name_raw());
        let path = match names {
            Names::Paths => archive.admit(&name, &options.limits)?,
            Names::Keys => {
                archive.charge(&name, &options.limits).map(|()| Some(name.to_string()))?
            }
        };
        let Some(path) = path else { continue };
        let (size, stored_size) = (entry.size(), entry.compressed_size());
        let failing = |error: Error| Region::failing(size, error.in_member(&path));
        let stored =
            || stored_bytes(file, entry.header_start(), stored_size, &path).in_member(&path);
        let bytes = match entry.compression() {
            _ if entry.encrypted() => failing(Error::unsupported("the member is encrypted")),
            _ if entry.is_symlink() => failing(Error::unsupported("the member is a link")),
            CompressionMethod::Stored if size == stored_size => stored()?,
            CompressionMethod::Stored => failing(Error::truncated(size, stored_size)),
            CompressionMethod::Deflated => Region::new(
                "",
                Deflated::new(&path, stored()?, size, entry.crc32(), scratch.clone()),
            ),
            method => failing(Error::unsupported(format_args!(
                "the member is compressed with {method}; only deflate is read"
            ))),
        };
        // Inflating verifies a deflated member, and torch can be told to leave its checksums zero.
        let has_sum = entry.compression() == CompressionMethod::Stored && entry.crc32() != 0;
        let verified = || CRC32.verified(&bytes, entry.crc32(), options.threads);
        if has_sum && matches!(names, Names::Keys) {
            archive.verified.insert(path.clone(), verified());
        }
        let bytes = if has_sum && options.verify_checksums { verified() } else { bytes };
        if archive.insert(path, bytes).is_some() {
            return Err(same_name().in_member(name));
        }
    }
    Ok(archive)
}

/// A member's bytes as they are stored. Only its local header says where they start, and reading
/// every such header would touch the whole archive, so each waits for its member's first read.
fn stored_bytes(file: &Region, header_start: u64, len: u64, path: &str) -> Result<Region> {
    file.slice(header_start, len.saturating_add(LOCAL_HEADER_LEN as u64))?;
    let (file, path) = (file.clone(), Box::<str>::from(path));
    Ok(Region::lazy(len, move || {
        let header: [u8; LOCAL_HEADER_LEN] = file.read_array(header_start).in_member(&path)?;
        let [b'P', b'K', 3, 4, .., name_low, name_high, extra_low, extra_high] = header else {
            return Err(Error::malformed("the member's header is damaged").in_member(&path));
        };
        let name_len = u64::from(u16::from_le_bytes([name_low, name_high]));
        let extra_len = u64::from(u16::from_le_bytes([extra_low, extra_high]));
        file.slice(header_start + LOCAL_HEADER_LEN as u64 + name_len + extra_len, len)
            .in_member(&path)
    }))
}

/// Zip readers differ in which of the two they take.
fn same_name() -> Error {
    Error::malformed("two members of the zip have the same name")
}

fn directory_error(error: ZipError) -> Error {
    let cause = match error {
        ZipError::UnsupportedArchive(cause) => return Error::unsupported(cause),
        ZipError::Io(error) => match error.downcast::<Error>() {
            Ok(ours) => return ours,
            Err(error) => error.to_string(),
        },
        ZipError::InvalidArchive(cause) => cause.into_owned(),
        other => other.to_string(),
    };
    Error::malformed(format_args!(
        "the zip is truncated or damaged: its central directory cannot be read ({cause})"
    ))
}
