//! From an archive or a folder to a model.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tensorhold_archive::{Archive, Subfolder, all_files};
use tensorhold_model::{Format, Model, ModelBuilder};
use tensorhold_pytorch::Checkpoint;
use tensorhold_tensor::{
    Error, ErrorKind, Folder, Input, Limits, Options, Region, Result, ResultExt,
};

use crate::layout::{self, BACKEND_FILE, CHECKPOINT, CHUNK_LIST, Layout};
use crate::ranks::{self, Rank};
use crate::{Config, artifacts, summary, zarr};

/// Where NeMo 1 and NeMo 2 keep the config.
const CONFIGS: [&str; 2] = ["model_config.yaml", "context/model.yaml"];

/// Opens a `.nemo` archive, or a folder with what one holds. See the [crate] docs for an example.
///
/// [`Config::of`] gives the model's config.
pub fn read(input: &Input) -> Result<Model> {
    build(input).in_file(input.name())
}

fn build(input: &Input) -> Result<Model> {
    let mut model = ModelBuilder::new(Format::Nemo, input);
    let (folder, files) = contents(input, &mut model)?;
    let (root, layout) = layout::locate(files.iter().map(|(path, _)| path.as_str()))?;
    let root = root.to_owned();
    let config = config(&files, &root, input.limits(), &mut model);
    if let Some(config) = &config {
        summary::summarize(config, &mut model);
    }

    let options = &options_within(input, &files)?;
    let mut weights = Weights { folder, files, options, model: &mut model };
    match layout {
        Layout::Single => weights.add_checkpoint(&root, "")?,
        Layout::Ranks => weights.add_ranks(&root, config.as_ref())?,
        Layout::Chunked(name) => weights.add_chunked(&format!("{root}{name}"))?,
    }
    artifacts::add(weights.files, &root, config.as_ref(), &mut model);
    if model.so_far().tensors().next().is_none() {
        return Err(ErrorKind::NotAModel(
            "there are no weights: the checkpoint holds no tensors".into(),
        )
        .into());
    }
    if let Some(config) = config {
        model.details(config);
    }
    Ok(model.finish())
}

/// Each file's path and bytes, in the order of the paths.
type Files = Vec<(String, Region)>;

fn contents(input: &Input, model: &mut ModelBuilder) -> Result<(Arc<dyn Folder>, Files)> {
    let Some(file) = input.file() else {
        // `.git` and `.cache` are no part of a model.
        let wanted = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            !name.starts_with('.') || matches!(name, CHUNK_LIST | zarr::HEADER_FILE)
        };
        return Ok((input.folder().clone(), all_files(input.folder(), input.limits(), wanted)?));
    };
    let archive = Archive::read(file, input.options())?;
    archive.warnings().iter().for_each(|warning| model.warn(warning));
    let mut files: Files =
        archive.members().map(|(path, bytes)| (path.to_owned(), bytes.clone())).collect();
    files.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok((Arc::new(archive), files))
}

/// Links and compression can make an archive's members far larger than it is. What they leave of
/// the limit, the checkpoints among them share by size: a limit for each would multiply.
fn options_within(input: &Input, files: &Files) -> Result<Options> {
    let mut options = input.options().clone();
    if let Some(archive) = input.file() {
        let total: u128 = files.iter().map(|(_, bytes)| u128::from(bytes.len())).sum();
        let limits = &mut options.limits;
        limits.check_expansion("members", archive.len(), total)?;
        let ratio = limits.expansion_allowed(archive.len()) / (total as u64).max(1);
        (limits.max_expansion_ratio, limits.max_expansion_bytes) = (ratio, 0);
    }
    Ok(options)
}

/// The weights are of use without a config, so a bad one is only a warning.
fn config(files: &Files, root: &str, limits: &Limits, model: &mut ModelBuilder) -> Option<Config> {
    let is_config =
        |path: &str| path.strip_prefix(root).is_some_and(|name| CONFIGS.contains(&name));
    let (path, bytes) = files.iter().rfind(|(path, _)| is_config(path))?;
    Config::read(bytes, limits)
        .map_err(|error| model.warn(format_args!("{path} cannot be parsed: {error}")))
        .ok()
}

/// Adds weights to a model, and takes the files that they are in out of `files`.
struct Weights<'a> {
    folder: Arc<dyn Folder>,
    files: Files,
    options: &'a Options,
    model: &'a mut ModelBuilder,
}

impl Weights<'_> {
    fn add_checkpoint(&mut self, root: &str, rank_folder: &str) -> Result<()> {
        let path = format!("{root}{rank_folder}{CHECKPOINT}");
        let checkpoint =
            Checkpoint::read(&self.folder.open(&path)?, self.options).in_member(&path)?;
        if let Ok(index) = self.files.binary_search_by(|(other, _)| other.cmp(&path)) {
            self.files.remove(index);
        }
        checkpoint.in_member(&path).add_to(self.model, rank_folder)
    }

    /// Keys repeat across ranks, and nothing records along which axis they are split, so each rank keeps its own.
    fn add_ranks(&mut self, root: &str, config: Option<&Config>) -> Result<()> {
        let rank_of = |path: &str| Rank::parse(path.strip_prefix(root)?.split_once('/')?.0);
        let present: Vec<Rank> = self.files.iter().filter_map(|(path, _)| rank_of(path)).collect();
        ranks::folders(&present, config)
            .try_for_each(|rank| self.add_checkpoint(root, &format!("{rank}/")))
    }

    fn add_chunked(&mut self, path: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Backend {
            sharded_backend: String,
        }
        let backend_path = format!("{path}/{BACKEND_FILE}");
        let backend = match self.files.iter().any(|(other, _)| *other == backend_path) {
            true => Some(read_json::<Backend>(&*self.folder, &backend_path, &self.options.limits)?),
            false => None,
        };
        match backend.as_ref().map(|backend| backend.sharded_backend.as_str()) {
            Some("zarr") => self.add_zarr(path),
            Some("torch_dist") | None => self.add_distributed(path),
            Some(other) => {
                Err(Error::unsupported(format_args!("the backend \"{other}\" is not read"))
                    .in_member(backend_path))
            }
        }
    }

    fn add_distributed(&mut self, path: &str) -> Result<()> {
        let checkpoint =
            Checkpoint::read_distributed(&Subfolder::new(self.folder.clone(), path), self.options)?;
        let is_weights = |name: &str| name == CHUNK_LIST || name.ends_with(".distcp");
        self.files.retain(|(file, _)| !inside(path, file).is_some_and(is_weights));
        checkpoint.add_to(self.model, "")
    }

    fn add_zarr(&mut self, path: &str) -> Result<()> {
        // A folder of chunks that has lost its header is an array too, and an error.
        let is_chunk =
            |name: &str| name.bytes().all(|letter| letter.is_ascii_digit() || letter == b'.');
        let array_of = |file: &str| {
            let (array, rest) = inside(path, file)?.split_once('/')?;
            let nested = inside(path, file)?
                .strip_suffix(zarr::HEADER_FILE)
                .and_then(|it| it.strip_suffix('/'));
            nested.or(is_chunk(rest).then_some(array)).map(String::from)
        };
        let arrays: BTreeSet<String> =
            self.files.iter().filter_map(|(file, _)| array_of(file)).collect();
        for name in &arrays {
            self.model.tensor(
                name,
                zarr::read(&*self.folder, &format!("{path}/{name}"), &self.options.limits),
            )?;
        }
        let in_array =
            |file: &str| file.match_indices('/').any(|(slash, _)| arrays.contains(&file[..slash]));
        self.files.retain(|(file, _)| !inside(path, file).is_some_and(in_array));
        Ok(())
    }
}

/// The rest of a path that leads into `folder`.
fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub(crate) fn read_json<T: DeserializeOwned>(
    folder: &dyn Folder,
    path: &str,
    limits: &Limits,
) -> Result<T> {
    tensorhold_archive::read_json(&folder.open(path)?, limits).in_member(path)
}
