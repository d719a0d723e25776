//! The weights of a folder, under the names that transformers looks for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use tensorhold_safetensors::shard_index;
use tensorhold_tensor::Tensor;

use crate::output::Detour;

pub(super) const SINGLE: &str = "model.safetensors";
pub(super) const INDEX: &str = "model.safetensors.index.json";
const SECOND_NAME: &str = "tensorhold-new";

/// A file's name, and its tensors.
pub(super) type Shard<'a> = (String, &'a [(String, Tensor)]);

/// Consecutive tensors for each file, with its name.
pub(super) fn split(tensors: &[(String, Tensor)], max_size: u64) -> Vec<Shard<'_>> {
    let (mut shards, mut start, mut size) = (Vec::new(), 0, 0_u64);
    for (index, (_, tensor)) in tensors.iter().enumerate() {
        size = size.saturating_add(tensor.byte_len());
        if size > max_size && index > start {
            shards.push(&tensors[start..index]);
            (start, size) = (index, tensor.byte_len());
        }
    }
    shards.push(&tensors[start..]);
    let count = shards.len();
    let name = |number: usize| {
        if count == 1 {
            SINGLE.into()
        } else {
            format!("model-{number:05}-of-{count:05}.safetensors")
        }
    };
    (1..).map(name).zip(shards).collect()
}

/// The text of the index of these shards.
pub(super) fn index(shards: &[Shard<'_>]) -> String {
    shard_index(shards.iter().flat_map(|(shard, tensors)| {
        tensors.iter().map(|(name, tensor)| (name.as_str(), shard.as_str(), tensor.byte_len()))
    }))
}

/// The way round, if the shards would replace any of the files that are `present`.
pub(super) fn detour(shards: &[Shard<'_>], present: &BTreeSet<String>) -> Option<Detour> {
    if shards.len() == 1 || !shards.iter().any(|(name, _)| present.contains(name)) {
        return None;
    }
    // An earlier detour that was cut off may still be in use.
    let is_free = |start: &String| !present.iter().any(|name| name.starts_with(start));
    let start = (1..).map(|number| format!("{SECOND_NAME}{number}-")).find(is_free)?;
    let renamed = Vec::from_iter(shards.iter().map(|(name, it)| (format!("{start}{name}"), *it)));
    let names = shards.iter().zip(&renamed).map(|(old, new)| (old.0.clone(), new.0.clone()));
    Some(Detour { names: names.collect(), index_name: INDEX, index: index(&renamed) })
}

/// The second names in a folder that its index does not use: what detours that were cut off have left.
pub(super) fn abandoned<'a>(folder: &Path, present: &'a BTreeSet<String>) -> BTreeSet<&'a String> {
    let is_second = |name: &&String| name.starts_with(SECOND_NAME) && is_weights_name(name);
    let mut names = BTreeSet::from_iter(present.iter().filter(is_second));
    if !names.is_empty() && present.contains(INDEX) {
        let index = fs::read_to_string(folder.join(INDEX));
        names.retain(|name| index.as_ref().is_ok_and(|index| !index.contains(*name)));
    }
    names
}

/// Whether a conversion could give weights this name.
pub(super) fn is_weights_name(name: &str) -> bool {
    let second = name.strip_prefix(SECOND_NAME).and_then(|rest| rest.split_once('-'));
    let numbers = second
        .map_or(name, |(_, first)| first)
        .strip_prefix("model-")
        .and_then(|rest| rest.strip_suffix(".safetensors")?.split_once("-of-"));
    name == SINGLE
        || name == INDEX
        || numbers
            .is_some_and(|(number, count)| number.parse::<u32>().and(count.parse::<u32>()).is_ok())
}
