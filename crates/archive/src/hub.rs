//! A model folder as Hugging Face lays it out: which file is the weights, and which go with them.

use std::sync::Arc;

use tensorhold_tensor::{Entry, Error, Folder, Region, Result};

use crate::folders::unopened;

/// The formats that such a folder keeps its weights in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightsFormat {
    /// `model.safetensors` and its kin.
    Safetensors,
    /// `pytorch_model.bin` and its kin.
    PyTorch,
}

impl WeightsFormat {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Safetensors => &["safetensors"],
            Self::PyTorch => &["bin", "pt", "pth", "ckpt"],
        }
    }

    /// The file of this format that holds a folder's weights. See [`find_weights`].
    pub fn find_in(self, folder: &dyn Folder) -> Result<Option<Weights>> {
        self.choose(&folder.list("")?)
    }

    fn choose(self, entries: &[Entry]) -> Result<Option<Weights>> {
        // The lowest rank wins: an index before a file, and a usual name before any other.
        let ranked = visible_files(entries).filter_map(|(name, _)| {
            let lower = name.to_ascii_lowercase();
            let file = lower.strip_suffix(INDEX_SUFFIX);
            let (stem, extension) = file.unwrap_or(&lower).rsplit_once('.')?;
            let rank = (file.is_none(), !USUAL_STEMS.contains(&stem));
            (self.extensions().contains(&extension) && !is_trainer_state(&lower))
                .then_some((rank, name))
        });
        let ranked: Vec<_> = ranked.collect();
        let Some(&(best, name)) = ranked.iter().min() else { return Ok(None) };
        let is_index = !best.0;
        if !is_index && name.contains("-of-0") {
            let cause =
                format_args!("this is one shard of several, and their *{INDEX_SUFFIX} is missing");
            return Err(Error::malformed(cause).in_member(name));
        }
        let tied: Vec<&str> =
            ranked.iter().filter(|(rank, _)| *rank == best).map(|&(_, name)| name).collect();
        if tied.len() > 1 {
            let names = tied[..tied.len().min(8)].join(", ");
            return Err(Error::invalid_request(format_args!(
                "the folder holds several models ({names}); name the file that you mean"
            )));
        }
        Ok(Some(Weights { path: name.to_owned(), format: self, is_index }))
    }
}

/// The file that a folder's weights are read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights {
    /// Its name in the folder.
    pub path: String,
    /// Its format, or that of the shards that it names.
    pub format: WeightsFormat,
    /// Whether it is a [`ShardIndex`](crate::ShardIndex).
    pub is_index: bool,
}

const INDEX_SUFFIX: &str = ".index.json";
const USUAL_STEMS: [&str; 4] =
    ["model", "pytorch_model", "diffusion_pytorch_model", "adapter_model"];
const TRAINER_STATE: [&str; 5] = ["training_args", "optimizer", "scheduler", "scaler", "rng_state"];
const OTHER_WEIGHTS: [&str; 9] =
    ["gguf", "h5", "msgpack", "nemo", "npz", "onnx", "onnx_data", "ot", "tflite"];

/// Whether a file of this name is one that the `transformers` trainer leaves beside the weights.
///
/// ```
/// assert!(tensorhold_archive::is_trainer_state("rng_state_0.pth"));
/// ```
pub fn is_trainer_state(name: &str) -> bool {
    let is_state = TRAINER_STATE.iter().any(|state| name.starts_with(state));
    is_state && [".bin", ".pt", ".pth"].iter().any(|ending| name.ends_with(ending))
}

/// Picks the weights in a folder by the files' names: safetensors before PyTorch, an index before
/// a single file, and a usual name such as `model.safetensors` before any other. A tie is an error.
///
/// ```
/// use tensorhold_tensor::{LocalFolder, Options};
///
/// let folder = tempfile::tempdir()?;
/// for name in ["pytorch_model.bin", "model.safetensors", "config.json"] {
///     std::fs::write(folder.path().join(name), "…")?;
/// }
/// let weights = tensorhold_archive::find_weights(&LocalFolder::new(folder.path(), &Options::default()))?;
/// assert_eq!(weights.unwrap().path, "model.safetensors");
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn find_weights(folder: &dyn Folder) -> Result<Option<Weights>> {
    let entries = folder.list("")?;
    match WeightsFormat::Safetensors.choose(&entries)? {
        None => WeightsFormat::PyTorch.choose(&entries),
        found => Ok(found),
    }
}

/// The files at the top of a folder that go with its weights, such as the config and the
/// tokenizer: all that are neither hidden nor weights of any format. Each is opened when it is read.
pub fn companion_files(folder: &Arc<dyn Folder>) -> Result<Vec<(String, Region)>> {
    let is_weights = |name: &str| {
        let lower = name.to_ascii_lowercase();
        let extension = lower.trim_end_matches(INDEX_SUFFIX).rsplit('.').next().unwrap_or_default();
        [
            WeightsFormat::Safetensors.extensions(),
            WeightsFormat::PyTorch.extensions(),
            &OTHER_WEIGHTS,
        ]
        .iter()
        .any(|extensions| extensions.contains(&extension))
    };
    let entries = folder.list("")?;
    let companions = visible_files(&entries).filter(|(name, _)| !is_weights(name));
    Ok(companions
        .map(|(name, size)| (name.to_owned(), unopened(folder, name.to_owned(), size)))
        .collect())
}

fn visible_files(entries: &[Entry]) -> impl Iterator<Item = (&str, u64)> {
    let visible = entries.iter().filter(|entry| !entry.name.starts_with('.'));
    visible.filter_map(|entry| Some((entry.name.as_str(), entry.size?)))
}
