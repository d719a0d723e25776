//! Finding the members of a zip.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipLocator};
use tensorhold_tensor::{Crc, Error, Options, Region, Result, ResultExt};

use crate::Archive;
use crate::deflated::Deflated;
use crate::scratch::Scratch;
use crate::windowed::Windowed;

/// Holds the directory of about a thousand members.
const WINDOW: u64 = 96 << 10;
/// Holds the longest entry that a directory can have.
const LONGEST_ENTRY: u64 = 3 << 16;
const SHORTEST_ENTRY: u64 = 46;
const LOCAL_HEADER_LEN: usize = 30;
const CRC32: Crc = Crc::new(0xedb8_8320, crc32fast::hash);

/// What a member's name is taken for.
#[derive(Clone, Copy)]
pub(crate) enum Names {
    Paths,
    Keys,
}

pub(crate) fn read(file: &Region, options: &Options, names: Names) -> Result<Archive> {
    let zip = locate(file)?;
    let directory_len = file.len().saturating_sub(zip.directory_offset());
    let expected = zip.entries_hint().min(directory_len / SHORTEST_ENTRY);
    let mut archive = Archive::with_capacity(expected, &options.limits)?;
    let scratch = Arc::new(Scratch::new(options.limits.expansion_allowed(file.len())));
    let mut buffer = vec![0; directory_len.clamp(SHORTEST_ENTRY, LONGEST_ENTRY) as usize];
    let (mut entries, mut count) = (zip.entries(&mut buffer), 0_u64);

    while let Some(entry) = entries.next_entry().map_err(directory_error)? {
        count += 1;
        if entry.is_dir() {
            continue;
        }
        let name = entry.file_path().as_bytes();
        let name = String::from_utf8_lossy(name);
        let path = match names {
            Names::Paths => archive.admit(&name, &options.limits)?,
            Names::Keys => {
                archive.charge(&name, &options.limits).map(|()| Some(name.to_string()))?
            }
        };
        let Some(path) = path else { continue };
        let (size, stored_size) = (entry.uncompressed_size_hint(), entry.compressed_size_hint());
        let failing = |error: Error| Region::failing(size, error.in_member(&path));
        let stored =
            || stored_bytes(file, entry.local_header_offset(), stored_size, &path).in_member(&path);
        let bytes = match entry.compression_method() {
            _ if entry.flags().is_encrypted() => {
                failing(Error::unsupported("the member is encrypted"))
            }
            _ if entry.mode().is_symlink() => failing(Error::unsupported("the member is a link")),
            CompressionMethod::STORE if size == stored_size => stored()?,
            CompressionMethod::STORE => failing(Error::truncated(size, stored_size)),
            CompressionMethod::DEFLATE => {
                // An `.npz` is listed by the start of each member, and its arrays run to the end.
                let verify = options.verify_checksums && matches!(names, Names::Paths);
                let member =
                    Deflated::new(&path, stored()?, size, entry.crc32(), verify, scratch.clone());
                Region::new("", member)
            }
            method => failing(Error::unsupported(format_args!(
                "the member is compressed with {method}; only deflate is read"
            ))),
        };
        // Inflating verifies a deflated member, and torch can be told to leave its checksums zero.
        let has_sum = entry.compression_method() == CompressionMethod::STORE && entry.crc32() != 0;
        let is_keyed = matches!(names, Names::Keys);
        let verified = (has_sum && (is_keyed || options.verify_checksums))
            .then(|| CRC32.verified(&bytes, entry.crc32(), options.threads));
        if is_keyed && let Some(verified) = &verified {
            archive.verified.insert(path.clone(), verified.clone());
        }
        let bytes = verified.filter(|_| options.verify_checksums).unwrap_or(bytes);
        if archive.insert(path, bytes).is_some() {
            // Zip readers differ in which of the two they take.
            return Err(
                Error::malformed("two members of the zip have the same name").in_member(name)
            );
        }
    }
    // Some writers let the count wrap around.
    if count as u16 != zip.entries_hint() as u16 {
        return Err(damaged("it has more or fewer entries than it says"));
    }
    Ok(archive)
}

/// The zip, of which only the end is read here.
struct Tail(RefCell<Windowed>);

impl ReaderAt for Tail {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut reader = self.0.borrow_mut();
        reader.seek(SeekFrom::Start(offset))?;
        reader.read(out)
    }
}

/// Finds the directory, by the record that ends it.
fn locate(file: &Region) -> Result<ZipArchive<Tail>> {
    let zip = ZipLocator::new()
        .max_search_space(WINDOW)
        .locate_in_reader(Tail(Windowed::new(file, WINDOW).into()), &mut [0; 1024], file.len())
        .map_err(|(_, error)| directory_error(error))?;
    // With an offset that was guessed, a zip inside a cut-off zip would be taken for the whole.
    let mut stated = [0; 4];
    zip.get_ref().read_exact_at(&mut stated, zip.eocd_offset() + 16)?;
    match u32::from_le_bytes(stated) {
        u32::MAX => Ok(zip),
        offset if u64::from(offset) == zip.directory_offset() => Ok(zip),
        _ => Err(damaged("it is not where it says")),
    }
}

/// A member's bytes as they are stored. Only its local header says where they start, and reading
/// every such header would touch the whole archive, so each waits for its member's first read.
fn stored_bytes(file: &Region, header_start: u64, len: u64, path: &str) -> Result<Region> {
    file.slice(header_start, len.saturating_add(LOCAL_HEADER_LEN as u64))?;
    let path = Box::<str>::from(path);
    Ok(file.slice(header_start, file.len() - header_start)?.lazy_part(len, move |rest| {
        let header: [u8; LOCAL_HEADER_LEN] = rest.read_array(0).in_member(&path)?;
        let [b'P', b'K', 3, 4, .., name_low, name_high, extra_low, extra_high] = header else {
            return Err(Error::malformed("the member's header is damaged").in_member(&path));
        };
        let name_len = u64::from(u16::from_le_bytes([name_low, name_high]));
        let extra_len = u64::from(u16::from_le_bytes([extra_low, extra_high]));
        rest.slice(LOCAL_HEADER_LEN as u64 + name_len + extra_len, len).in_member(&path)
    }))
}

fn directory_error(error: rawzip::Error) -> Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(error) => error.downcast().unwrap_or_else(damaged),
        other => damaged(other),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!(
        "the zip is truncated or damaged: its central directory cannot be read ({cause})"
    ))
}
