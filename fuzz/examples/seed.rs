//! Fills `fuzz/corpus/` from the models in the folders that are named: each as it is, and unpacked.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use tensorhold::{Format, detect, format_by_name};
use tensorhold_archive::{Archive, ArchiveKind, all_files};
use tensorhold_fuzz::case::{Case, File};
use tensorhold_fuzz::graph::OPERATORS;
use tensorhold_tensor::{Folder, LocalFolder, Options, Region};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// A larger seed slows the fuzzer more than it teaches it.
const LARGEST: usize = 100 << 10;

fn main() -> Outcome {
    env::args().skip(1).try_for_each(|folder| visit(folder.as_ref()))?;
    for operator in 0..OPERATORS.len() as u16 {
        let two_matrices = [0, 0, 2, 2, 5, 2, 1, 7, 3, 2, 5, 2, 7, 3, 2];
        save("shapes", &[&operator.to_le_bytes()[..], &two_matrices].concat())?;
    }
    Ok(())
}

fn visit(folder: &Path) -> Outcome {
    let local: Arc<dyn Folder> = Arc::new(LocalFolder::new(folder, &Options::default()));
    let all = contents(&local)?;
    if let Ok(format) = detect(folder) {
        seed(format, [vec![File::default()], all.clone()].concat())?;
    }
    for entry in local.list("")? {
        let path = folder.join(&entry.name);
        if entry.size.is_none() {
            visit(&path)?;
        } else if all.iter().any(|(name, _)| *name == entry.name)
            && let Ok(format) = detect(&path)
        {
            // In a small folder, any file may belong to it. A neighbouring model does not.
            let may_belong = |name: &str| {
                all.len() < 16 && (format_by_name(name).is_none() || name.contains("-of-"))
            };
            let is_near = |name: &str| may_belong(name) || stem(name) == stem(&entry.name);
            let mut files: Vec<_> = all.iter().filter(|(name, _)| is_near(name)).cloned().collect();
            files.sort_by_key(|(name, _)| *name != entry.name);
            seed(format, files)?;
        }
    }
    Ok(())
}

/// What the parts of a split file have in common.
fn stem(name: &str) -> &str {
    name.split_once("-0").map_or(name, |(stem, _)| stem)
}

fn contents(folder: &Arc<dyn Folder>) -> Outcome<Vec<File>> {
    let files = all_files(folder, &Default::default(), |_| true)?;
    let files = files.into_iter().filter(|(_, file)| file.len() <= LARGEST as u64);
    Ok(files.filter_map(|(name, it)| Some((name, it.to_bytes().ok()?.into()))).collect())
}

/// An archive's kind and members, if the bytes are one.
fn members(bytes: &[u8]) -> Option<(ArchiveKind, Vec<File>)> {
    let file = Region::from(bytes.to_vec());
    let archive: Arc<dyn Folder> = Arc::new(Archive::read(&file, &Options::default()).ok()?);
    Some((ArchiveKind::of(&file).ok()??, contents(&archive).ok()?))
}

fn seed(format: Format, files: Vec<File>) -> Outcome {
    save_case("detect", &files)?;
    save_case(format.name(), &files)?;
    let Some((_, first)) = files.first() else { return Ok(()) };
    if first.starts_with(b"\x80") {
        save_case("pickle", &files[..1])?;
    }
    if let Some((kind, inner)) = members(first) {
        save_case("archive", &files[..1])?;
        if kind != ArchiveKind::Zip {
            return seed(format, [vec![File::default()], inner].concat());
        }
        let without_top = |(name, bytes): File| Some((name.split_once('/')?.1.to_owned(), bytes));
        let mut inner: Vec<_> = inner.into_iter().filter_map(without_top).collect();
        inner.sort_by_key(|(name, _)| name != "data.pkl");
        save_case("pickle", &inner)?;
    }
    save_case(format.name(), &files.into_iter().flat_map(unpack).collect::<Vec<_>>())
}

/// A zip as its members, and a TensorFlow table as its first block.
fn unpack((name, bytes): File) -> Vec<File> {
    if let Some((ArchiveKind::Zip, members)) = members(&bytes) {
        return members.into_iter().map(|(member, it)| (format!("{name}!{member}"), it)).collect();
    }
    let block = || {
        // The footer starts with the place of what follows the data and its checksum.
        let mut footer = &bytes[bytes.len().checked_sub(48)?..];
        let end = prost::encoding::decode_varint(&mut footer).ok()? as usize;
        Some((format!("{name}!"), bytes.get(..end.checked_sub(4)?)?.to_vec()))
    };
    vec![name.ends_with(".index").then(block).flatten().unwrap_or((name, bytes))]
}

fn save_case(target: &str, files: &[File]) -> Outcome {
    [0, 0xff]
        .into_iter()
        .try_for_each(|flags| save(target, &Case { flags, files: files.to_vec() }.to_bytes()))
}

fn save(target: &str, input: &[u8]) -> Outcome {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    fs::create_dir_all(&folder)?;
    if input.len() <= LARGEST {
        fs::write(folder.join(format!("seed-{:016x}", hasher.finish())), input)?;
    }
    Ok(())
}
