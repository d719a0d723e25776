//! Safe and distinct file names for a model's assets.

use std::collections::{HashMap, HashSet};

use tensorhold_model::{Asset, Model};
use tensorhold_tensor::{Result, is_printable};

use super::shards::is_weights_name;

/// Most file systems allow 255 bytes; a number may still be put in front.
const LONGEST_PART: usize = 240;

/// Even an empty file or folder takes time and a part of the disk, and an archive packs one into a few bytes.
const ENTRY_COST: u128 = 16 << 10;

/// Refuses assets that would make too many files and folders.
pub(super) fn check_count(model: &Model) -> Result<()> {
    let (input, mut entries) = (model.input(), 0);
    for asset in model.assets() {
        let [plain, stored] = [asset.plain_name(), asset.name()].map(|name| parts(name).count());
        input.limits().check_depth("an asset's folders", plain.max(stored))?;
        entries += plain.max(stored).max(1) as u128;
    }
    let what = "entries for files and folders";
    input.limits().check_expansion(what, input.stored_bytes(), entries * ENTRY_COST)
}

/// A relative path for each asset: its plain name if that is free, else its stored one, else a numbered one.
pub(super) fn file_names(assets: &[Asset]) -> Vec<String> {
    let mut taken = Taken::default();
    // What is stored under its plain name keeps it.
    let mut order: Vec<usize> = (0..assets.len()).collect();
    order.sort_by_key(|&index| assets[index].name() != assets[index].plain_name());
    let mut names = vec![String::new(); assets.len()];
    for index in order {
        let [plain, stored] = [assets[index].plain_name(), assets[index].name()].map(safe_path);
        names[index] = [&plain, &stored]
            .into_iter()
            .find(|path| taken.claim(path))
            .cloned()
            .unwrap_or_else(|| taken.numbered(&plain));
    }
    names
}

/// A path that stays in its folder, hides nothing, and is valid on every system.
fn safe_path(name: &str) -> String {
    let parts: Vec<_> = parts(name).map(safe_part).collect();
    if parts.is_empty() { "asset".into() } else { parts.join("/") }
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

fn safe_part(part: &str) -> String {
    let is_unsafe = |at: usize, c: char| {
        (at == 0 && c == '.') || "<>:\"|?*".contains(c) || !is_printable(c.encode_utf8(&mut [0; 4]))
    };
    part.char_indices()
        .take_while(|(at, _)| *at < LONGEST_PART)
        .map(|(at, c)| if is_unsafe(at, c) { '_' } else { c })
        .collect()
}

/// The paths in use, in lower case, since many file systems ignore case.
#[derive(Default)]
struct Taken {
    files: HashSet<String>,
    folders: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Taken {
    fn claim(&mut self, path: &str) -> bool {
        let path = path.to_lowercase();
        let folders = || path.match_indices('/').map(|(at, _)| &path[..at]);
        let is_file = |path: &str| self.files.contains(path) || is_weights_name(path);
        if is_file(&path) || self.folders.contains(&path) || folders().any(is_file) {
            return false;
        }
        self.folders.extend(folders().map(String::from));
        self.files.insert(path)
    }

    fn numbered(&mut self, path: &str) -> String {
        loop {
            let number = self
                .last_numbers
                .entry(path.to_lowercase())
                .and_modify(|number| *number += 1)
                .or_insert(2);
            let numbered = format!("{number}_{path}");
            if self.claim(&numbered) {
                return numbered;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(assets: &[(&str, &str)]) -> Vec<String> {
        let asset = |&(name, plain): &(&str, &str)| {
            Asset::new(name, Vec::new().into()).with_plain_name(plain)
        };
        file_names(&assets.iter().map(asset).collect::<Vec<_>>())
    }

    #[test]
    fn a_clash_is_kept_apart() {
        let assets = [
            ("1a_vocab.txt", "vocab.txt"),
            ("2b_vocab.txt", "vocab.txt"),
            ("A", "A"),
            ("a", "a"),
            ("a/b", "a/b"),
        ];
        assert_eq!(names(&assets), ["vocab.txt", "2b_vocab.txt", "A", "2_a", "3_a/b"]);
        assert_eq!(names(&[("model.safetensors", "model.safetensors")]), ["2_model.safetensors"]);
    }

    #[test]
    fn no_name_leaves_the_folder_or_hides() {
        let assets = ["../../up", "/etc/passwd", r"C:\x", ".git/hooks/run", "a\x1b[2Jb", ".."]
            .map(|name| (name, name));
        assert_eq!(
            names(&assets),
            ["up", "etc/passwd", "C_/x", "_git/hooks/run", "a_[2Jb", "asset"]
        );
    }
}
