//! A `*.index.json`, and the shards that it names.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Map, Value};
use tensorhold_tensor::{
    Error, Folder, Limits, Placeholder, Region, Result, ResultExt, normalize_path,
};

use crate::json::{read_json, without_bom};

/// Says which file holds each tensor of a model that is saved in several.
///
/// ```
/// use tensorhold_archive::ShardIndex;
/// use tensorhold_tensor::{LocalFolder, Options};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("one.txt"), "fc.weight")?;
/// let json = br#"{"weight_map": {"fc.weight": "one.txt"}}"#;
///
/// let options = Options::default();
/// let index = ShardIndex::read(&json.to_vec().into(), &options.limits)?;
/// let tensors = index.read_shards(&LocalFolder::new(folder.path(), &options), |_, shard| {
///     // A real reader parses the shard's header here.
///     Ok(vec![(std::io::read_to_string(shard.reader())?, shard.len())])
/// }, Err)?;
/// assert_eq!(tensors, [("fc.weight".to_owned(), 9)]);
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ShardIndex {
    /// Each shard's path, with the tensors that it should hold.
    shards: BTreeMap<String, Vec<String>>,
    metadata: Map<String, Value>,
}

#[derive(Deserialize)]
struct IndexFile {
    weight_map: BTreeMap<String, String>,
    metadata: Option<Map<String, Value>>,
}

impl ShardIndex {
    /// Whether a file starts as a JSON object, as an index does and no file of weights.
    pub fn is_index(file: &Region) -> Result<bool> {
        let head = file.head(256).to_bytes()?;
        let text = without_bom(&head).trim_ascii_start();
        // A safetensors file may start with `{` too, as the low byte of its header's length.
        Ok(text.starts_with(b"{") && !text.contains(&0))
    }

    /// Parses an index.
    pub fn read(file: &Region, limits: &Limits) -> Result<Self> {
        let index: IndexFile = read_json(file, limits)?;
        if index.weight_map.is_empty() {
            return Err(Error::malformed("the index names no weights"));
        }
        let mut shards = BTreeMap::<_, Vec<_>>::new();
        for (tensor, path) in index.weight_map {
            shards.entry(normalize_path(&path)?).or_default().push(tensor);
        }
        Ok(Self { shards, metadata: index.metadata.unwrap_or_default() })
    }

    /// The index's own `metadata`, such as `total_size`.
    pub fn metadata(&self) -> &Map<String, Value> {
        &self.metadata
    }

    /// Everything that `read` finds in each shard, given its path and its bytes, in the order of
    /// the paths. An absent shard, or one without a tensor that the index puts there, is an error.
    ///
    /// If `unreadable` gives a stand-in for that error, each tensor concerned is listed as one instead.
    pub fn read_shards<T>(
        &self,
        folder: &dyn Folder,
        mut read: impl FnMut(&str, &Region) -> Result<Vec<(String, T)>>,
        unreadable: impl Fn(Error) -> Result<T>,
    ) -> Result<Vec<(String, T)>> {
        let mut all = Vec::new();
        for (path, expected) in &self.shards {
            let shard = folder.open(path);
            let found = shard.and_then(|shard| {
                Placeholder::refuse(&shard).and_then(|()| read(path, &shard)).in_member(path)
            });
            let names: HashSet<&String> = found.iter().flatten().map(|(name, _)| name).collect();
            for absent in expected.iter().filter(|name| !names.contains(name)) {
                let missing = || {
                    Error::malformed("missing from this shard, where the index says it is")
                        .in_tensor(absent)
                        .in_member(path)
                };
                all.push((
                    absent.clone(),
                    unreadable(found.as_ref().map_or_else(Error::clone, |_| missing()))?,
                ));
            }
            all.extend(found.into_iter().flatten());
        }
        Ok(all)
    }
}
