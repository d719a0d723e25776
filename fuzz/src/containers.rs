//! Containers whose offsets and checksums are right, whatever they hold.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use prost::encoding::encode_varint;
use zip::write::SimpleFileOptions;

use crate::case::File;

/// The files that a [case](crate::case)'s stand for.
pub(crate) fn pack(files: &[File]) -> Vec<File> {
    let (mut packed, mut zips) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (name, bytes) in files {
        match name.split_once('!') {
            None => packed.push((name.clone(), with_tar_checksums(bytes.clone()))),
            Some((name, "")) => packed.push((name.into(), table(bytes))),
            Some((name, member)) => zips.entry(name).or_default().push((member, &bytes[..])),
        }
    }
    packed.extend(zips.into_iter().filter_map(|(name, it)| Some((name.into(), zip(&it).ok()?))));
    packed
}

pub(crate) fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window[0] == part[0] && window == part)
}

fn zip(members: &[(&str, &[u8])]) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn with_tar_checksums(mut file: Vec<u8>) -> Vec<u8> {
    for header in
        file.as_chunks_mut::<512>().0.iter_mut().filter(|block| &block[257..262] == b"ustar")
    {
        header[148..156].fill(b' ');
        let sum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
        header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    file
}

/// A table of one block, whose last byte says how it is compressed.
fn table(block: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut push = |block: &[u8]| {
        let mut handle = Vec::new();
        encode_varint(file.len() as u64, &mut handle);
        encode_varint(block.len().saturating_sub(1) as u64, &mut handle);
        let masked = crc_fast::crc32_iscsi(block).rotate_right(15).wrapping_add(0xa282_ead8);
        file.extend([block, &masked.to_le_bytes()].concat());
        handle
    };
    let data = push(block);
    let index = push(&[&[0, 0, data.len() as u8], &data[..], &[0; 5]].concat());
    let mut footer = [&[0, 0], &index[..]].concat();
    footer.resize(40, 0);
    [&file[..], &footer, b"\x57\xfb\x80\x8b\x24\x75\x47\xdb"].concat()
}
