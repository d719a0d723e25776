//! Tars and zips that the `tar` and `zip` crates write, whole and damaged.

use std::io::{Cursor, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::{Compression, write::GzEncoder};
use tar::{EntryType, Header};
use tensorhold_archive::Archive;
use tensorhold_tensor::{ByteSource, DType, ErrorKind, Folder, Options, Region, Result, Tensor};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

fn read(bytes: Vec<u8>) -> Result<Archive> {
    Archive::read(&bytes.into(), &Options::default())
}

fn contents(archive: &Archive, path: &str) -> Vec<u8> {
    archive.open(path).unwrap().to_bytes().unwrap().to_vec()
}

fn paths(archive: &Archive) -> Vec<&str> {
    let mut paths = Vec::from_iter(archive.members().map(|(path, _)| path));
    paths.sort();
    paths
}

fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|at| (at % 251) as u8).collect()
}

/// A header with any name at all, which `set_path` would not allow.
fn header(name: &str, kind: EntryType, size: u64, link: &str) -> Header {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

fn tar_builder(files: &[(&str, &[u8])]) -> tar::Builder<Vec<u8>> {
    let mut tar = tar::Builder::new(Vec::new());
    for &(name, data) in files {
        tar.append(&header(name, EntryType::Regular, data.len() as u64, ""), data).unwrap();
    }
    tar
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    tar_builder(files).into_inner().unwrap()
}

fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &[(&str, &[u8])], method: CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, data) in files {
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(method).large_file(true),
        )
        .unwrap();
        zip.write_all(data).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_member_of_a_zip_in_a_tar_is_borrowed_from_the_outer_bytes() {
    let inner = zip(&[("root/data/0", b"weights")], CompressionMethod::Stored);
    let file = Region::from(tar(&[("./model.ckpt", &inner)]));
    let options = Options::default();
    let outer = Archive::read(&file, &options).unwrap();
    let member = Archive::read(&outer.open("model.ckpt").unwrap(), &options)
        .unwrap()
        .open("root/data/0")
        .unwrap();
    assert_eq!(member.as_slice().unwrap(), b"weights");
    assert!(file.as_slice().unwrap().as_ptr_range().contains(&member.as_slice().unwrap().as_ptr()));
}

#[test]
fn long_names_in_gnu_and_pax_form() {
    let (gnu, pax) = ("g".repeat(300), "ü".repeat(300));
    let mut tar = tar_builder(&[]);
    tar.append_data(&mut header("", EntryType::Regular, 1, ""), &gnu, &b"1"[..]).unwrap();
    tar.append_pax_extensions([("path", pax.as_bytes())]).unwrap();
    tar.append(&header("short", EntryType::Regular, 1, ""), &b"2"[..]).unwrap();
    let archive = read(tar.into_inner().unwrap()).unwrap();
    assert_eq!(
        (contents(&archive, &gnu), contents(&archive, &pax)),
        (b"1".to_vec(), b"2".to_vec())
    );
}

#[test]
fn a_pax_size_of_nine_gibibytes() {
    const SIZE: u64 = 9 << 30;
    let mut start = tar_builder(&[]);
    start.append_pax_extensions([("size", SIZE.to_string().as_bytes())]).unwrap();
    start.get_mut().extend(header("large", EntryType::Regular, 0, "").as_bytes());
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(start.get_ref()).unwrap();
    file.seek(SeekFrom::Current(SIZE as i64)).unwrap();
    file.write_all(&tar(&[("after", b"end")])).unwrap();

    let options = Options::default();
    let archive = Archive::read(&Region::open(file.path(), &options).unwrap(), &options).unwrap();
    assert_eq!(archive.open("large").unwrap().len(), SIZE);
    assert_eq!(contents(&archive, "after"), b"end");
}

#[test]
fn names_and_links_stay_inside_the_archive() {
    let mut tar = tar_builder(&[
        ("../up", b"x"),
        ("/top", b"top"),
        ("d/._litter", b"x"),
        ("d\\file", b"file"),
    ]);
    for (name, kind, target) in [
        ("chain", EntryType::Symlink, "d/soft"),
        ("d/soft", EntryType::Symlink, "file"),
        ("hard", EntryType::Link, "./d/file"),
        ("absolute", EntryType::Symlink, "/top"),
        ("climbing", EntryType::Symlink, "../top"),
        ("loop", EntryType::Symlink, "loop"),
    ] {
        tar.append(&header(name, kind, 0, target), &[][..]).unwrap();
    }
    let archive = read(tar.into_inner().unwrap()).unwrap();
    assert_eq!(
        paths(&archive),
        ["absolute", "chain", "climbing", "d/file", "d/soft", "hard", "loop", "top"]
    );
    assert!(archive.warnings()[0].contains("../up"));
    for link in ["chain", "d/soft", "hard"] {
        assert_eq!(contents(&archive, link), b"file");
    }
    for link in ["absolute", "climbing", "loop"] {
        assert!(archive.open(link).unwrap().to_bytes().unwrap_err().to_string().contains("link"));
    }
    assert!(matches!(archive.open("../up").unwrap_err().kind(), ErrorKind::OutsideFolder));
}

#[test]
fn listing_gives_files_and_subfolders() {
    let archive =
        read(tar(&[("a/x", b"1"), ("a/y/z", b"22"), ("a.txt", b"333"), ("a/y/w", b"")])).unwrap();
    let list =
        |path| Vec::from_iter(archive.list(path).unwrap().into_iter().map(|it| (it.name, it.size)));
    assert_eq!(list(""), [("a".into(), None), ("a.txt".into(), Some(3))]);
    assert_eq!(list("a"), [("x".into(), Some(1)), ("y".into(), None)]);
    assert!(archive.list("b").is_err());
}

#[test]
fn a_download_that_stopped_anywhere_is_refused() {
    let files: [(&str, &[u8]); 2] = [("first", &pattern(512)), ("second", &pattern(700))];
    let plain = tar(&files);
    // The second closing block is not needed.
    for whole in
        [plain[..plain.len() - 512].to_vec(), gzip(&plain), zip(&files, CompressionMethod::Stored)]
    {
        assert_eq!(paths(&read(whole.clone()).unwrap()), ["first", "second"]);
        for len in 262..whole.len() {
            let error = read(whole[..len].to_vec()).unwrap_err().to_string();
            assert!(error.contains("truncated"), "{len}: {error}");
        }
    }
    assert_eq!(read(plain[..1800].to_vec()).unwrap_err().member(), Some("second"));
}

#[test]
fn a_large_gzip_of_several_members_with_padding() {
    let data = pattern(5 << 20);
    let plain = tar(&[("large", &data)]);
    let file = Region::from([gzip(&plain[..1000]), gzip(&plain[1000..]), vec![0; 300]].concat());
    for memory_map in [true, false] {
        let mut options = Options::default();
        options.memory_map = memory_map;
        assert!(contents(&Archive::read(&file, &options).unwrap(), "large") == data);
    }

    let mut options = Options::default();
    (options.limits.max_expansion_bytes, options.limits.max_expansion_ratio) = (3 << 20, 0);
    assert!(matches!(Archive::read(&file, &options).unwrap_err().kind(), ErrorKind::Limit { .. }));
}

#[test]
fn a_deflated_member_reads_by_position() {
    let (one, two) = (pattern(3 << 20), vec![7; 200_000]);
    let archive = read(zip(&[("one", &one), ("two", &two)], CompressionMethod::Deflated)).unwrap();
    for (path, data) in [("two", &two), ("one", &one)] {
        let member = archive.open(path).unwrap();
        for start in [0, 100, data.len() - 9, 70_000, 5] {
            assert_eq!(member.read_array::<9>(start as u64).unwrap(), data[start..][..9]);
        }
        assert!(contents(&archive, path) == *data);
    }
}

#[test]
fn a_deflated_member_with_a_wrong_checksum_is_refused() {
    let mut bytes = zip(&[("member", &pattern(1000))], CompressionMethod::Deflated);
    let directory = bytes.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    bytes[directory + 16] ^= 1;
    let mut options = Options::default();
    for (verify, len) in [(false, 1000), (true, 10)] {
        options.verify_checksums = verify;
        let archive = Archive::read(&bytes.clone().into(), &options).unwrap();
        let error = archive.open("member").unwrap().head(len).to_bytes().unwrap_err();
        assert_eq!(error.to_string(), "member: the member is damaged: its checksum is wrong");
    }
}

#[test]
fn listing_a_zip_takes_one_read() {
    struct Counted(Region, Arc<AtomicUsize>);
    impl ByteSource for Counted {
        fn size(&self) -> u64 {
            self.0.len()
        }
        fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
            self.1.fetch_add(1, Ordering::Relaxed);
            self.0.read_at(offset, out)
        }
    }
    let (data, names) = (pattern(10_000), Vec::from_iter((0..200).map(|n| n.to_string())));
    let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), &data[..])));
    let reads = Arc::new(AtomicUsize::new(0));
    let file =
        Region::new("", Counted(zip(&files, CompressionMethod::Stored).into(), reads.clone()));
    let archive = Archive::read_zip(&file, &Options::default()).unwrap();
    assert_eq!((archive.members().len(), reads.load(Ordering::Relaxed)), (200, 1));
    assert!(contents(&archive, "77") == data);
}

#[test]
fn a_size_that_the_directory_makes_up_is_not_allocated() {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    writer.start_file("member", options.large_file(true)).unwrap();
    writer.write_all(b"five!").unwrap();
    let mut file = writer.finish().unwrap().into_inner();
    let sizes = [5_u64.to_le_bytes(); 2].concat();
    let at = file.windows(16).rposition(|bytes| bytes == sizes).unwrap();
    file[at + 7] = 0x70;

    let archive = Archive::read_keyed_zip(&file.into(), &Options::default()).unwrap();
    let error = archive.get_verified("member").unwrap().head(1).to_bytes().unwrap_err();
    assert!(error.to_string().contains("truncated"), "{error}");
}

#[test]
fn a_zip_inside_a_cut_off_zip_is_not_taken_for_the_whole() {
    let inner = zip(&[("inner", b"data")], CompressionMethod::Stored);
    let outer = zip(&[("outer", &inner)], CompressionMethod::Stored);
    let end = outer.windows(inner.len()).position(|bytes| bytes == inner).unwrap() + inner.len();
    assert!(read(outer[..end].to_vec()).unwrap_err().to_string().contains("truncated"));
}

#[test]
fn a_zip_that_has_lost_entries_or_has_too_many_is_refused() {
    let mut file = zip(&[("a", b"1"), ("b", b"2")], CompressionMethod::Stored);
    let mut options = Options::default();
    options.limits.max_header_bytes = 100;
    let error = Archive::read(&file.clone().into(), &options).unwrap_err();
    assert!(error.to_string().contains("max_header_bytes"), "{error}");

    let count = file.len() - 12;
    file[count] = 3;
    assert!(read(file).unwrap_err().to_string().contains("more or fewer entries"));
}

#[test]
fn a_deflated_member_gives_scattered_runs() {
    for rows in [10, 2100] {
        let data = pattern(rows * 1000);
        let archive =
            read(zip(&[("a", &data), ("b", &data)], CompressionMethod::Deflated)).unwrap();
        for (_, member) in archive.members() {
            let columns = Tensor::strided(DType::U8, &[3, rows], &[1, 1000], 7, member.clone());
            let expected = (0..3 * rows).map(|at| data[7 + at / rows + at % rows * 1000]);
            assert!(columns.unwrap().to_bytes().unwrap().into_iter().eq(expected));
        }
    }
}
