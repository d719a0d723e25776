//! `torch.distributed.checkpoint`: a pickle that lists chunks, each a small checkpoint in a `.distcp` file.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use tensorhold_tensor::{
    Chunk, DType, Error, Folder, Options, Placeholder, Region, Result, ResultExt, Tensor,
};

use crate::budget::{Budget, TENSOR_COST};
use crate::checkpoint::{Checkpoint, Container};
use crate::dtype;
use crate::pickle::{Pickle, Value};
use crate::rebuild::unknown_type;

pub(crate) const METADATA_FILE: &str = ".metadata";

/// Each plain value is a checkpoint of its own, so only so many, so small, are read for a listing.
const MOST_SETTINGS: usize = 256;
const LARGEST_SETTING: u64 = 16 << 10;

/// Whether a pickle is a distributed checkpoint's list of chunks.
pub(crate) fn is_distributed(pickle: &Pickle) -> bool {
    pickle.attribute(pickle.root, "state_dict_metadata").is_some()
}

impl Checkpoint {
    pub(crate) fn from_chunk_list(
        pickle: &Pickle,
        folder: &dyn Folder,
        options: &Options,
    ) -> Result<Self> {
        let budget = Budget::new(pickle, &options.limits);
        let places = places(pickle, &budget).in_member(METADATA_FILE)?;
        let list = ChunkList { pickle, budget, places, folder, options };
        let entries = field(pickle, pickle.root, "state_dict_metadata").in_member(METADATA_FILE)?;

        let mut checkpoint = Self::new(Container::Distributed);
        let mut others = Vec::new();
        for &(key, entry) in pickle.entries(entries) {
            let name = pickle.text(key).ok_or_else(|| damaged("name")).in_member(METADATA_FILE)?;
            list.budget.charge(TENSOR_COST + name.len())?;
            if pickle.attribute(entry, "chunks").is_some() {
                checkpoint.add_tensor(name.to_string(), list.tensor(&name, entry), options)?;
            } else if !name.contains("_extra_state") {
                others.push(name);
            }
        }
        for name in others.iter().take(MOST_SETTINGS) {
            match list.setting(name) {
                Ok(Some(setting)) => checkpoint.add_settings_of(name, setting),
                Ok(None) => {}
                Err(error) => checkpoint
                    .warnings
                    .push(format!("the value \"{name}\" cannot be read: {error}")),
            }
        }
        Ok(checkpoint)
    }
}

/// For each name and each chunk's offsets, the object that says where the bytes are.
type Places = HashMap<(String, Vec<usize>), Value>;

fn places(pickle: &Pickle, budget: &Budget) -> Result<Places> {
    let mut places = Places::new();
    for &(index, place) in pickle.entries(field(pickle, pickle.root, "storage_data")?) {
        let name = pickle.text(field(pickle, index, "fqn")?).ok_or_else(|| damaged("fqn"))?;
        let offsets = pickle
            .attribute(index, "offset")
            .and_then(|offset| pickle.counts(offset))
            .unwrap_or_default();
        budget.charge(name.len() + size_of_val(&offsets[..]))?;
        places.insert((name.into_owned(), offsets), place);
    }
    Ok(places)
}

struct ChunkList<'a> {
    pickle: &'a Pickle,
    budget: Budget,
    places: Places,
    folder: &'a dyn Folder,
    options: &'a Options,
}

impl ChunkList<'_> {
    fn tensor(&self, name: &str, entry: Value) -> Result<Tensor> {
        let pickle = self.pickle;
        let counts =
            |object, name| pickle.counts(field(pickle, object, name)?).ok_or_else(|| damaged(name));
        let properties = field(pickle, entry, "properties")?;
        let state = pickle
            .object(properties)
            .and_then(|properties| pickle.sequence(properties.state)?.first());
        let named = pickle
            .attribute(properties, "dtype")
            .or(state.copied())
            .and_then(|it| pickle.global(it));
        let shape = counts(entry, "size")?;
        let Some(dtype) = named.and_then(dtype::named_by) else {
            return Ok(Tensor::unreadable(DType::Unknown, &shape, unknown_type(named)));
        };
        let shape = dtype::unpaired(dtype, shape);

        let (mut chunks, mut seen) = (Vec::new(), HashSet::new());
        for &chunk in
            pickle.sequence(field(pickle, entry, "chunks")?).ok_or_else(|| damaged("chunks"))?
        {
            let (offsets, sizes) =
                (counts(chunk, "offsets")?, dtype::unpaired(dtype, counts(chunk, "sizes")?));
            self.budget.charge(TENSOR_COST + name.len() + 2 * size_of_val(&offsets[..]))?;
            // Ranks that hold copies of one chunk may each list it.
            if sizes.contains(&0) || !seen.insert((offsets.clone(), sizes.clone())) {
                continue;
            }
            let (path, saved) = self.saved(name, &offsets)?;
            let tensor = chunk_tensor(dtype, sizes, path, saved, self.options)?;
            chunks.push(Chunk { offsets: dtype::unpaired(dtype, offsets), tensor });
        }
        Tensor::chunked(dtype, &shape, chunks)
    }

    fn setting(&self, name: &str) -> Result<Option<Checkpoint>> {
        let (path, saved) = self.saved(name, &[])?;
        let read = || Checkpoint::read(&saved, self.options).in_member(path);
        (saved.len() <= LARGEST_SETTING).then(read).transpose()
    }

    /// The file that an entry's chunk is in, and the chunk's bytes there.
    fn saved(&self, name: &str, offsets: &[usize]) -> Result<(String, Region)> {
        let pickle = self.pickle;
        let place = *self.places.get(&(name.to_owned(), offsets.to_vec())).ok_or_else(|| {
            Error::malformed(format_args!(
                "the chunk at {offsets:?} is missing: {METADATA_FILE} names no file for it"
            ))
        })?;
        let number = |name| field(pickle, place, name)?.count::<u64>().ok_or_else(|| damaged(name));
        let path = pickle
            .text(field(pickle, place, "relative_path")?)
            .ok_or_else(|| damaged("relative_path"))?;
        self.budget.charge(path.len())?;
        let file = self.folder.open(&path)?;
        let saved = file.slice(number("offset")?, number("length")?);
        let saved =
            saved.or_else(|short| Placeholder::refuse(&file).and(Err(short))).in_member(&path)?;
        let transforms =
            pickle.attribute(place, "transform_descriptors").and_then(|it| pickle.sequence(it));
        if let Some(&[first, ..]) = transforms {
            let cause = format_args!(
                "the chunk is encoded with {:.80}",
                pickle.text(first).unwrap_or_default()
            );
            return Ok((path.to_string(), Region::failing(saved.len(), Error::unsupported(cause))));
        }
        Ok((path.into_owned(), saved))
    }
}

/// A chunk whose own zip and pickle are opened when it is first read.
fn chunk_tensor(
    dtype: DType,
    shape: Vec<usize>,
    path: String,
    saved: Region,
    options: &Options,
) -> Result<Tensor> {
    if let Some(fault) = saved.fault() {
        return Ok(Tensor::unreadable(dtype, &shape, fault.clone().in_member(path)));
    }
    let (expected, options) = (shape.clone(), options.clone());
    let open = move || {
        let long_axes =
            |shape: &[usize]| Vec::from_iter(shape.iter().copied().filter(|&len| len != 1));
        match &Checkpoint::read(&saved, &options).in_member(&path)?.tensors[..] {
            [(_, Err(fault))] => Err(fault.clone().in_member(&path)),
            [(_, Ok(chunk))]
                if chunk.dtype() == dtype && long_axes(chunk.shape()) == long_axes(&expected) =>
            {
                Ok(chunk.region().clone())
            }
            _ => Err(Error::malformed(format_args!(
                "a chunk is not the {dtype} {expected:?} that {METADATA_FILE} lists"
            ))
            .in_member(&path)),
        }
    };
    Tensor::dense(dtype, &shape, Region::lazy(Tensor::bytes_needed(dtype, &shape)?, open))
}

fn field(pickle: &Pickle, object: Value, name: &str) -> Result<Value> {
    pickle.attribute(object, name).ok_or_else(|| damaged(name))
}

fn damaged(field: &str) -> Error {
    Error::malformed(format_args!("the list of chunks has no valid {field}"))
}
