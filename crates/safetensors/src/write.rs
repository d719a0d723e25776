//! Writing one file, and the index of several.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;

use serde::{Serialize, Serializer};
use tensorhold_tensor::{Error, ErrorKind, Progress, Result, ResultExt, Tensor, write_tensors};

use crate::header::{LONGEST_HEADER, METADATA_KEY, TYPES};

/// A safetensors file that is laid out and checked, but not yet written.
///
/// The same tensors always give the same bytes. See the [crate] docs for an example.
pub struct Writer {
    header: Vec<u8>,
    tensors: Vec<Tensor>,
    size: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Metadata(BTreeMap<&'a str, &'a str>),
    Tensor { dtype: &'static str, shape: &'a [usize], data_offsets: [u64; 2] },
}

impl Writer {
    /// Lays out named tensors and text metadata, or says which tensor the format cannot hold.
    pub fn new<'a>(
        tensors: impl IntoIterator<Item = (&'a str, &'a Tensor)>,
        metadata: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut tensors: Vec<_> = tensors.into_iter().collect();
        // The format allows no padding, so the widest types go first, and each tensor is aligned.
        tensors.sort_by_key(|(_, tensor)| {
            Reverse(tensor.dtype().block_bytes() / tensor.dtype().block_len())
        });

        let metadata: BTreeMap<_, _> = metadata.into_iter().collect();
        let mut entries = Vec::from_iter(
            (!metadata.is_empty()).then_some((METADATA_KEY, Entry::Metadata(metadata))),
        );
        let (mut names, mut end) = (HashSet::from([METADATA_KEY]), 0_u64);
        for &(name, tensor) in &tensors {
            if !names.insert(name) {
                return Err(Error::invalid_request(
                    "this name is taken, or is one that safetensors reserves",
                )
                .in_tensor(name));
            }
            let data_offsets = [end, end.saturating_add(tensor.byte_len())];
            let dtype = type_name(tensor).in_tensor(tensor.name().unwrap_or(name))?;
            entries.push((name, Entry::Tensor { dtype, shape: tensor.shape(), data_offsets }));
            end = data_offsets[1];
        }

        let mut header = vec![0; 8];
        serde_json::Serializer::new(&mut header)
            .collect_map(entries)
            .map_err(Error::invalid_request)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        let json_len = header.len() - 8;
        if json_len > LONGEST_HEADER {
            return Err(Error::unsupported(format_args!(
                "a header of {json_len} bytes exceeds what safetensors allows; write shards"
            )));
        }
        header[..8].copy_from_slice(&(json_len as u64).to_le_bytes());
        let tensors = tensors.into_iter().map(|(_, tensor)| tensor.clone()).collect();
        Ok(Self { size: end.saturating_add(header.len() as u64), header, tensors })
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Writes into an empty file that is open for reading and writing. `progress` counts tensor bytes.
    pub fn write(&self, file: &File, progress: Progress<'_>) -> Result<()> {
        write_tensors(file, &self.header, &self.tensors, progress)
    }
}

fn type_name(tensor: &Tensor) -> Result<&'static str> {
    let dtype = tensor.dtype();
    // A tensor must end on a byte boundary.
    let fits = tensor.len().is_multiple_of(dtype.block_len());
    let found = TYPES.iter().find(|(_, known)| *known == dtype && fits);
    Ok(found.ok_or(ErrorKind::UnwritableType { format: "safetensors", dtype })?.0)
}

/// The text of `model.safetensors.index.json`, from each tensor's name, its shard's name, and its size.
///
/// ```
/// let index = tensorhold_safetensors::shard_index([("bias", "model-00001-of-00001.safetensors", 8)]);
/// assert!(index.contains(r#""total_size": 8"#));
/// ```
pub fn shard_index<'a>(tensors: impl IntoIterator<Item = (&'a str, &'a str, u64)>) -> String {
    let (mut weight_map, mut total_size) = (BTreeMap::new(), 0_u64);
    for (name, shard, bytes) in tensors {
        weight_map.insert(name, shard);
        total_size = total_size.saturating_add(bytes);
    }
    format!(
        "{:#}\n",
        serde_json::json!({ "metadata": { "total_size": total_size }, "weight_map": weight_map })
    )
}
