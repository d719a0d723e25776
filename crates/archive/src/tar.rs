//! Finding the members of a tar.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use tar::EntryType;
use tensorhold_tensor::{Error, Limits, Region, Result, ResultExt, normalize_path};

use crate::Archive;
use crate::windowed::Windowed;

const BLOCK: u64 = 512;
const WINDOW: u64 = 16 << 10;
/// The `tar` crate holds a member's long name and PAX records in memory, whatever their size.
const MOST_HEADER_BYTES: u64 = 4 << 20;
const MOST_LINKS_IN_A_ROW: usize = 8;

pub(crate) fn read(file: &Region, limits: &Limits) -> Result<Archive> {
    let allowance = Cell::new(MOST_HEADER_BYTES);
    let mut tar =
        tar::Archive::new(Rationed { inner: Windowed::new(file, WINDOW), allowance: &allowance });
    let mut archive = Archive::default();
    let mut links = Vec::new();
    let (mut last_name, mut end) = (String::new(), 0);

    for entry in tar.entries_with_seek()? {
        let entry = entry.map_err(|error| header_error(error, &last_name, file))?;
        allowance.set(MOST_HEADER_BYTES);
        last_name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let name = last_name.trim_start_matches("./");
        let kind = entry.header().entry_type();
        if kind == EntryType::GNUSparse || name.contains("GNUSparseFile.") {
            let cause = "sparse tar members are not read; pack the archive without --sparse";
            return Err(Error::unsupported(cause).in_member(name));
        }
        let bytes = file.slice(entry.raw_file_position(), entry.size()).in_member(name)?;
        end = (entry.raw_file_position() + entry.size()).next_multiple_of(BLOCK);

        let is_file =
            matches!(kind, EntryType::Regular | EntryType::Continuous) && !name.ends_with('/');
        if !is_file && !matches!(kind, EntryType::Link | EntryType::Symlink) {
            continue;
        }
        let target =
            String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        if !is_file {
            archive.charge(&target, limits)?;
        }
        let Some(path) = archive.admit(name, limits)? else { continue };
        // As in unpacking, a later member replaces an earlier one of the same name.
        match kind {
            EntryType::Link => links.push((path, target)),
            EntryType::Symlink if target.starts_with('/') => links.push((path, target)),
            EntryType::Symlink => links.push((path.clone(), format!("{path}/../{target}"))),
            _ => drop(archive.insert(path, bytes)),
        }
    }
    // Without its closing block, a download that stopped between two members would look whole.
    if file.len() < end + BLOCK {
        return Err(cut_short(&last_name));
    }
    resolve_links(&mut archive, links);
    Ok(archive)
}

/// Makes each link, given as its path and its target from the archive's top, a second name.
fn resolve_links(archive: &mut Archive, mut links: Vec<(String, String)>) {
    for _ in 0..MOST_LINKS_IN_A_ROW {
        links.retain(|(path, target)| {
            let bytes =
                normalize_path(target).ok().and_then(|target| archive.get(&target).cloned());
            bytes.map(|bytes| archive.insert(path.clone(), bytes)).is_none()
        });
    }
    for (path, _) in links {
        let cause = "it is a link to something that is not a file in the archive";
        archive.insert(path.clone(), Region::failing(0, Error::unsupported(cause).in_member(path)));
    }
}

fn cut_short(last_name: &str) -> Error {
    let place = match last_name.trim_start_matches("./") {
        "" => "before its first file".to_owned(),
        name => format!("after {name}"),
    };
    Error::malformed(format_args!("the archive is truncated {place}"))
}

fn header_error(error: io::Error, last_name: &str, file: &Region) -> Error {
    match error.downcast::<Error>() {
        Ok(ours) => ours,
        // The `tar` crate's errors have no kinds, but only a whole tar ends in a block of zeros.
        Err(_) if !ends_in_zeros(file) => cut_short(last_name),
        Err(error) => Error::malformed(format_args!("a tar header is damaged: {error}")),
    }
}

fn ends_in_zeros(file: &Region) -> bool {
    let last_block = file.read_array::<{ BLOCK as usize }>(file.len().saturating_sub(BLOCK));
    file.len().is_multiple_of(BLOCK) && last_block.is_ok_and(|block| block == [0; BLOCK as usize])
}

/// A reader that fails once it has given its allowance.
struct Rationed<'a> {
    inner: Windowed,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(out)?;
        let left = self.allowance.get().checked_sub(len as u64).ok_or_else(|| {
            Error::unsupported(format_args!(
                "a tar header exceeds the limit of {MOST_HEADER_BYTES} bytes"
            ))
        })?;
        self.allowance.set(left);
        Ok(len)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
