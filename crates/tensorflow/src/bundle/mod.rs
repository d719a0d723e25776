//! A checkpoint: `<prefix>.index`, and the shards `<prefix>.data-00000-of-00002`, … that it points into.

mod checksum;
mod entry;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use entry::{Entry, Slice, WHOLE};
pub(crate) use table::is_table as is_index;
use tensorhold_model::ModelBuilder;
use tensorhold_tensor::{
    Chunk, DType, Error, Input, Placeholder, Region, Result, ResultExt, Tensor, check_disjoint,
};
use tensorhold_wire::Wire;

use crate::fields::bundle_header_proto;
use crate::tensor::JoinedStrings;
use crate::{message, types};

/// Between the lengths of strings and their bytes lies a checksum of the lengths.
const LENGTHS_CHECKSUM: u64 = 4;

/// What to do with a tensor whose shard is absent or cut off.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LostData {
    Refuse,
    /// List it as unreadable.
    List,
}

pub(crate) struct Bundle<'a> {
    input: &'a Input,
    prefix: &'a str,
    lost: LostData,
    shard_count: u64,
    is_big_endian: bool,
    entries: Vec<(Vec<u8>, Result<Entry>)>,
    /// The slices that no tensor has taken yet.
    slices: BTreeMap<Vec<u8>, Result<Entry>>,
    shards: BTreeMap<u64, Result<Region>>,
    /// For each shard, the bytes that each tensor has taken.
    taken: BTreeMap<u64, Vec<(usize, Range<u64>)>>,
    string_count: u64,
}

impl<'a> Bundle<'a> {
    /// Reads the index. `prefix` is a path in the input's folder.
    pub fn read(input: &'a Input, index: &Region, prefix: &'a str, lost: LostData) -> Result<Self> {
        Placeholder::refuse(index)?;
        let (mut header, mut entries, mut slices) = (None, Vec::new(), BTreeMap::new());
        table::for_each(index, input.limits(), |key, value| {
            if key.is_empty() {
                header = Some(value);
            } else if entry::is_slice_key(key) {
                slices.insert(key.to_vec(), Entry::read(value));
            } else {
                entries.push((key.to_vec(), Entry::read(value)));
            }
            input.limits().check_tensors(entries.len() + slices.len())
        })?;
        let header = header.ok_or_else(|| Error::malformed("the index has no header"))?;
        let wire = &mut Wire::new(&header.into())?;
        if wire.last(wire.whole(), bundle_header_proto::NUM_SHARDS).is_ok_and(|it| !it.is_empty()) {
            return Err(Error::unsupported(
                "this checkpoint has the layout of TensorFlow 0.11 and before, which is not supported",
            ));
        }
        let shard_count = message::int(wire, wire.whole(), bundle_header_proto::NUM_SHARDS)?;
        let is_big_endian = message::int(wire, wire.whole(), bundle_header_proto::ENDIANNESS)? != 0;
        let (shard_count, (shards, taken, string_count)) =
            (shard_count.max(0) as u64, Default::default());
        Ok(Self {
            input,
            prefix,
            lost,
            shard_count,
            is_big_endian,
            entries,
            slices,
            shards,
            taken,
            string_count,
        })
    }

    /// Adds every tensor to the model.
    pub fn list(mut self, model: &mut ModelBuilder) -> Result<()> {
        if self.shard_count > 1 {
            model.summarize("shards", self.shard_count);
        }
        model.reserve(self.entries.len());
        let (mut names, mut all_are_sound) = (Vec::new(), true);
        for (owner, (key, entry)) in std::mem::take(&mut self.entries).into_iter().enumerate() {
            let tensor = entry.and_then(|entry| match &entry.slices[..] {
                [] => self.stored(owner, &entry),
                _ => self.sliced(owner, &key, &entry),
            });
            all_are_sound &= tensor.is_ok();
            names.push(String::from_utf8_lossy(&key).into_owned());
            model.tensor(&names[owner], tensor)?;
        }
        if all_are_sound && let Some(key) = self.slices.keys().next() {
            let name = key[1..].split(|&byte| byte == 0).next().unwrap_or_default();
            return Err(Error::malformed("it has a slice that the index does not list"))
                .in_tensor(String::from_utf8_lossy(name));
        }
        self.taken.into_values().try_for_each(|taken| {
            check_disjoint(taken.into_iter().map(|(owner, bytes)| (&*names[owner], bytes)))
        })
    }

    fn sliced(&mut self, owner: usize, name: &[u8], whole: &Entry) -> Result<Tensor> {
        let chunks = whole.slices.iter().map(|slice| self.chunk(owner, name, whole, slice));
        let chunks = chunks.collect::<Result<Vec<_>>>()?;
        match (types::dtype(whole.dtype), &chunks[..]) {
            (Ok(DType::String), [only]) if only.tensor.shape() == whole.shape => {
                Ok(only.tensor.clone())
            }
            (Ok(DType::String), _) => {
                let cause =
                    Error::unsupported("strings that are stored in slices are not supported");
                Ok(Tensor::unreadable(DType::String, &whole.shape, cause))
            }
            (Ok(dtype), _) => Tensor::chunked(dtype, &whole.shape, chunks),
            (Err(cause), _) => Ok(Tensor::unreadable(DType::Unknown, &whole.shape, cause)),
        }
    }

    fn chunk(&mut self, owner: usize, name: &[u8], whole: &Entry, slice: &Slice) -> Result<Chunk> {
        let fault = |what| Error::malformed(format_args!("its slice {slice:?} {what}"));
        let entry = self.slices.remove(&entry::slice_key(name, slice));
        let entry = entry.ok_or_else(|| fault("is missing from the index"))??;
        let lengths = slice.iter().zip(&whole.shape).map(|(&(_, length), &size)| match length {
            WHOLE => Some(size),
            length => usize::try_from(length).ok(),
        });
        if !lengths.eq(entry.shape.iter().copied().map(Some)) {
            return Err(fault("is stored with another shape"));
        }
        let starts = slice.iter().map(|&(start, _)| usize::try_from(start).ok());
        let offsets = starts.collect::<Option<_>>().ok_or_else(|| fault("has a negative start"))?;
        Ok(Chunk { offsets, tensor: self.stored(owner, &entry)? })
    }

    fn stored(&mut self, owner: usize, entry: &Entry) -> Result<Tensor> {
        let Entry { ref shape, shard, offset, size, checksum, .. } = *entry;
        let dtype = match types::dtype(entry.dtype) {
            Ok(dtype) => dtype,
            Err(cause) => return Ok(Tensor::unreadable(DType::Unknown, shape, cause)),
        };
        if shard >= self.shard_count {
            let count = self.shard_count;
            return Err(Error::malformed(format_args!("it is in shard {shard}, of only {count}")));
        }
        let bytes = match self.bytes(entry) {
            Err(cause) if self.lost == LostData::List => {
                return Ok(Tensor::unreadable(dtype, shape, cause));
            }
            bytes => bytes?,
        };
        self.taken.entry(shard).or_default().push((owner, offset..offset + size));
        if dtype == DType::String {
            // Overlapping entries are refused only later, and must not each read the same lengths.
            self.string_count = self.string_count.saturating_add(types::count(shape)?);
            let held = self.string_count.saturating_mul(8);
            self.input.limits().check_header("a list of string lengths", held)?;
            let strings = JoinedStrings::read(bytes, shape, LENGTHS_CHECKSUM)?;
            let bytes = strings.into_canonical(move |it| checksum::verify_strings(it, checksum));
            return Tensor::strings(shape, bytes);
        }
        let bytes = checksum::verified(bytes, checksum, self.input.options().threads);
        let tensor = types::dense(dtype, shape, bytes)?;
        if self.is_big_endian { tensor.byte_swapped() } else { Ok(tensor) }
    }

    fn bytes(&mut self, entry: &Entry) -> Result<Region> {
        let shard = self.shards.entry(entry.shard).or_insert_with(|| {
            let (prefix, number, count) = (self.prefix, entry.shard, self.shard_count);
            self.input.folder().open(&format!("{prefix}.data-{number:05}-of-{count:05}"))
        });
        let shard = shard.as_ref().map_err(Error::clone)?;
        let cut_off = |cause| Placeholder::refuse(shard).and(Err(cause));
        shard.slice(entry.offset, entry.size).or_else(cut_off).in_file(shard.name())
    }
}
