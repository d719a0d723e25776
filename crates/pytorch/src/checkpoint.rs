//! What one checkpoint holds, before it becomes a model or a part of one.

use std::fmt;

use tensorhold_archive::{ArchiveKind, ShardIndex};
use tensorhold_model::{Metadata, ModelBuilder};
use tensorhold_tensor::{
    Error, ErrorKind, Folder, Options, Placeholder, Region, Result, ResultExt, Tensor,
};

use crate::budget::Budget;
use crate::container::{Legacy, METADATA_FILE};
use crate::pickle::Pickle;
use crate::rebuild::{Rebuilder, Rebuilt, Storages};
use crate::{names, settings};

/// How a checkpoint is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Container {
    /// What `torch.save` writes since 1.6.
    Zip,
    /// What `torch.save` wrote before, with Python 2 or 3.
    Legacy,
    /// What `torch.jit.save` writes.
    TorchScript,
    /// What `pickle.dump` writes.
    Pickle,
    /// Several checkpoints that an index names.
    Sharded,
    /// What `torch.distributed.checkpoint` writes.
    Distributed,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Zip => "zip",
            Self::Legacy => "non-zip",
            Self::TorchScript => "TorchScript",
            Self::Pickle => "plain pickle",
            Self::Sharded => "shards",
            Self::Distributed => "distributed checkpoint",
        })
    }
}

/// The tensors and plain values of a checkpoint, for formats that keep one inside them.
/// To open a checkpoint as a model, use [`read`](crate::read).
///
/// ```
/// use tensorhold_pytorch::{Checkpoint, Container};
/// use tensorhold_tensor::{Options, Region};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/training.ckpt");
/// let options = Options::default();
/// let checkpoint = Checkpoint::read(&Region::open(path, &options)?, &options)?;
/// assert_eq!(checkpoint.container, Container::Zip);
/// assert_eq!(checkpoint.tensors[0].0, "state_dict.body.0.weight");
/// assert_eq!(checkpoint.settings["epoch"].as_i64(), Some(3));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checkpoint {
    /// How it is stored.
    pub container: Container,
    /// Each tensor, or what is wrong with it, under the keys that lead to it, joined with dots.
    /// A name may occur twice.
    pub tensors: Vec<(String, Result<Tensor>)>,
    /// Numbers, text and lists of them, named in the same way.
    pub settings: Metadata,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Checkpoint {
    /// Reads a checkpoint that is one file.
    pub fn read(file: &Region, options: &Options) -> Result<Self> {
        match Stored::open(file, options)? {
            Stored::Zip => Self::from_zip(file, options),
            Stored::Pickles(legacy) => Self::from_legacy(&legacy, file, options),
        }
    }

    /// Reads the folder that `torch.distributed.checkpoint` wrote. No chunk is opened until it is read.
    pub fn read_distributed(folder: &dyn Folder, options: &Options) -> Result<Self> {
        let file = folder.open(METADATA_FILE)?;
        let pickle =
            Placeholder::refuse(&file).and_then(|()| Pickle::read(&file, 0, &options.limits));
        Self::from_chunk_list(&pickle.in_member(METADATA_FILE)?, folder, options)
    }

    /// Says of each faulty tensor that it is in this member of an archive.
    pub fn in_member(mut self, member: &str) -> Self {
        for fault in self.tensors.iter_mut().filter_map(|(_, tensor)| tensor.as_mut().err()) {
            *fault = fault.clone().in_member(member);
        }
        self
    }

    /// Adds everything to a model, with `prefix` in front of each name.
    pub fn add_to(self, model: &mut ModelBuilder, prefix: &str) -> Result<()> {
        model.reserve(self.tensors.len());
        for (mut name, tensor) in self.tensors {
            name.insert_str(0, prefix);
            model.tensor(&name, tensor)?;
        }
        self.settings
            .into_iter()
            .for_each(|(key, value)| model.metadata(format!("{prefix}{key}"), value));
        self.warnings.into_iter().for_each(|warning| model.warn(warning));
        Ok(())
    }

    pub(crate) fn from_shards(
        index: &Region,
        folder: &dyn Folder,
        options: &Options,
    ) -> Result<Self> {
        let index = ShardIndex::read(index, &options.limits)?;
        let mut whole = Self::new(Container::Sharded);
        let mut count = 0;
        whole.tensors = index.read_shards(
            folder,
            |path, shard| {
                let shard = Self::read(shard, options)?.in_member(path);
                count += shard.tensors.len();
                options.limits.check_tensors(count)?;
                whole.settings.extend(shard.settings);
                whole.warnings.extend(shard.warnings);
                Ok(shard.tensors)
            },
            |fault| options.tolerate(fault).map(Ok),
        )?;
        Ok(whole)
    }

    pub(crate) fn from_legacy(legacy: &Legacy, file: &Region, options: &Options) -> Result<Self> {
        let mut checkpoint =
            Self::new(if legacy.is_lone_pickle { Container::Pickle } else { Container::Legacy });
        checkpoint.add_pickle(&legacy.pickle, "", legacy, file.len(), options)?;
        Ok(checkpoint)
    }

    pub(crate) fn new(container: Container) -> Self {
        Self { container, tensors: Vec::new(), settings: Metadata::new(), warnings: Vec::new() }
    }

    /// Adds all that a pickle holds, under names that start with `prefix`.
    pub(crate) fn add_pickle(
        &mut self,
        pickle: &Pickle,
        prefix: &str,
        storages: &dyn Storages,
        file_len: u64,
        options: &Options,
    ) -> Result<()> {
        let limits = &options.limits;
        let budget = &Budget::new(pickle, limits);
        let rebuilder =
            Rebuilder { pickle, storages, budget, limits, file_len, sparse_bytes: 0.into() };
        names::for_each_tensor(pickle, prefix, budget, limits, |name, value| {
            match rebuilder.rebuild(value) {
                Ok(Rebuilt { tensor, companions }) => {
                    self.add_tensor(name.to_owned(), Ok(tensor), options)?;
                    let mut companions = companions.into_iter();
                    companions.try_for_each(|(suffix, it)| {
                        self.add_tensor(format!("{name}.{suffix}"), Ok(it), options)
                    })
                }
                Err(fault) => self.add_tensor(name.to_owned(), Err(fault), options),
            }
        })?;
        if !settings::collect(pickle, prefix, limits, &mut self.settings) {
            self.warnings.push(
                "the checkpoint has too many plain values for all to be in the metadata".into(),
            );
        }
        Ok(())
    }

    pub(crate) fn add_tensor(
        &mut self,
        name: String,
        tensor: Result<Tensor>,
        options: &Options,
    ) -> Result<()> {
        if let Err(fault) = &tensor
            && matches!(fault.kind(), ErrorKind::Limit { .. })
        {
            return Err(fault.clone().in_tensor(name));
        }
        self.tensors.push((name, tensor));
        options.limits.check_tensors(self.tensors.len())
    }

    /// Adds the plain values of a checkpoint that was saved as the value of `name`.
    pub(crate) fn add_settings_of(&mut self, name: &str, inner: Self) {
        for (key, value) in inner.settings {
            self.settings.insert(
                if key == settings::LONE { name.to_owned() } else { format!("{name}.{key}") },
                value,
            );
        }
    }
}

/// A checkpoint file, told apart by its first bytes.
pub(crate) enum Stored {
    Zip,
    Pickles(Box<Legacy>),
}

impl Stored {
    pub fn open(file: &Region, options: &Options) -> Result<Self> {
        const PROTOCOL: u8 = 0x80;
        Placeholder::refuse(file)?;
        match (file.read_array(0)?, ArchiveKind::of(file)?) {
            (_, Some(ArchiveKind::Zip)) => Ok(Self::Zip),
            ([PROTOCOL], _) => Ok(Self::Pickles(Legacy::read(file, &options.limits)?.into())),
            (_, Some(ArchiveKind::Tar)) => Err(Error::unsupported(
                "a tar is not read as a PyTorch checkpoint; if torch 0.1 wrote it, load and save it again with torch",
            )),
            _ => Err(ErrorKind::NotAModel(
                "not a PyTorch checkpoint: neither a zip nor a pickle".into(),
            )
            .into()),
        }
    }
}
