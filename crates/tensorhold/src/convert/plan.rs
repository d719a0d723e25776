//! The files of a conversion, checked before any is written.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tensorhold_model::Model;
use tensorhold_numpy::NpzWriter;
use tensorhold_safetensors::Writer;
use tensorhold_tensor::{Error, Progress, Region, Result, ResultExt, Tensor};

use super::tensors;
use super::{ConvertOptions, assets, shards};
use crate::naming::Named;
use crate::output::{
    Replacing, check_replaceable, parent, write_atomically, write_bytes, write_folder,
};

/// What a conversion will write; made by [`ConvertOptions::plan`], which has an example.
pub struct Plan<'m> {
    model: &'m Model,
    out: PathBuf,
    kind: Kind,
    tensors: Named,
    files: Vec<PlannedFile>,
    replacing: Replacing,
    notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Safetensors,
    Npz,
    Folder,
}

/// One file of a [`Plan`].
pub struct PlannedFile {
    path: PathBuf,
    /// Its path within the folder.
    name: String,
    content: Content,
}

enum Content {
    Safetensors(Writer),
    Npz(NpzWriter),
    Bytes(Region),
}

impl PlannedFile {
    /// Where it goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its size in bytes; for an `.npz`, without the archive's own records.
    pub fn size(&self) -> u64 {
        match &self.content {
            Content::Safetensors(writer) => writer.size(),
            Content::Npz(writer) => writer.size(),
            Content::Bytes(bytes) => bytes.len(),
        }
    }

    fn write(&self, file: &File, progress: Progress<'_>) -> Result<()> {
        match &self.content {
            Content::Safetensors(writer) => writer.write(file, progress),
            Content::Npz(writer) => writer.write(file, progress),
            Content::Bytes(bytes) => write_bytes(file, bytes, progress),
        }
    }
}

impl Kind {
    pub fn of(out: &Path, options: &ConvertOptions) -> Result<Self> {
        crate::output::check_local(out)?;
        let refuse = |cause| Err(Error::invalid_request(cause).in_file(out.display()));
        let name = out.to_string_lossy().to_ascii_lowercase();
        let kind = match name {
            _ if name.ends_with(std::path::is_separator) || out.is_dir() => Self::Folder,
            _ if name.ends_with(".safetensors") => Self::Safetensors,
            _ if name.ends_with(".npz") => Self::Npz,
            _ => {
                return refuse(
                    "the output must end in .safetensors, in .npz, or in / for a folder",
                );
            }
        };
        if kind != Self::Folder && options.max_shard_size.is_some() {
            return refuse("shards go into a folder, so the output must end in /");
        }
        Ok(kind)
    }
}

impl<'m> Plan<'m> {
    pub(super) fn new(model: &'m Model, out: &Path, options: &ConvertOptions) -> Result<Self> {
        let kind = Kind::of(out, options)?;
        if kind != Kind::Folder {
            fs::metadata(parent(out)).in_file(parent(out).display())?;
        }
        let mut notes = Vec::new();
        let tensors = tensors::choose(model, options, &mut notes).in_file(model.input().name())?;
        let shards = shards::split(&tensors, options.max_shard_size.unwrap_or(u64::MAX));
        let contents = match kind {
            Kind::Safetensors => {
                safetensors(model, &tensors).map(|content| vec![(String::new(), content)])
            }
            Kind::Npz => NpzWriter::new(borrowed(&tensors))
                .map(|writer| vec![(String::new(), Content::Npz(writer))]),
            Kind::Folder => folder(model, &shards),
        };
        let path = |name: &str| if kind == Kind::Folder { out.join(name) } else { out.into() };
        let file = |(name, content): (String, _)| PlannedFile { path: path(&name), name, content };
        let files: Vec<_> = contents.in_file(model.input().name())?.into_iter().map(file).collect();

        let present = fs::read_dir(out).into_iter().flatten().flatten();
        let present: BTreeSet<_> = present.flat_map(|it| it.file_name().into_string()).collect();
        // Weights of an earlier conversion would be taken for the new ones. Their index goes first,
        // so that it never names a shard that is gone.
        let mut stale = Vec::from_iter(present.iter().filter(|name| {
            shards::is_weights_name(name) && files.iter().all(|file| file.name != **name)
        }));
        stale.sort_by_key(|name| *name != shards::INDEX);
        let abandoned = shards::abandoned(out, &present);
        stale.retain(|name| !abandoned.contains(name));
        let replacing = Replacing {
            force: options.force,
            abandoned: abandoned.into_iter().map(|name| out.join(name)).collect(),
            stale: stale.into_iter().map(|name| out.join(name)).collect(),
            detour: shards::detour(&shards, &present),
        };
        files
            .iter()
            .map(|file| &file.path)
            .chain(&replacing.abandoned)
            .chain(&replacing.stale)
            .try_for_each(|path| check_replaceable(model, path, options.force))?;
        Ok(Self { model, out: out.into(), kind, tensors, files, replacing, notes })
    }

    /// The tensors as they will be written, with their new names. [`Tensor::name`] is the stored one.
    pub fn tensors(&self) -> impl ExactSizeIterator<Item = (&str, &Tensor)> {
        borrowed(&self.tensors)
    }

    /// The files.
    pub fn files(&self) -> &[PlannedFile] {
        &self.files
    }

    /// What the person who asked for the conversion should know, such as how many names were restored.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Writes the files. `progress` counts bytes, to about the sum of their sizes.
    pub fn write(&self, progress: Progress<'_>) -> Result<()> {
        match &self.files[..] {
            [only] if self.kind != Kind::Folder => {
                write_atomically(self.model, &self.out, self.replacing.force, |file| {
                    only.write(file, progress)
                })
            }
            files => {
                let writers = files.iter().map(|planned| {
                    (&*planned.name, move |file: &File| planned.write(file, progress))
                });
                write_folder(self.model, &self.out, writers, &self.replacing)
            }
        }
    }
}

impl std::fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Plan({} tensors to {:?})", self.tensors.len(), self.out)
    }
}

fn borrowed(tensors: &[(String, Tensor)]) -> impl ExactSizeIterator<Item = (&str, &Tensor)> {
    tensors.iter().map(|(name, tensor)| (name.as_str(), tensor))
}

fn safetensors(model: &Model, tensors: &[(String, Tensor)]) -> Result<Content> {
    let texts =
        model.metadata().iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
    // transformers refuses metadata that names no format. The source's own entry comes later, and wins.
    Writer::new(borrowed(tensors), [("format", "pt")].into_iter().chain(texts))
        .map(Content::Safetensors)
}

/// The assets, the shards, and last the index, which makes them a model.
fn folder(model: &Model, shards: &[shards::Shard<'_>]) -> Result<Vec<(String, Content)>> {
    if let Some(fault) = model.assets().iter().find_map(|asset| asset.region().fault()) {
        return Err(fault.clone());
    }
    assets::check_count(model)?;
    let assets = model.assets().iter().map(|asset| Content::Bytes(asset.region().clone()));
    let mut files: Vec<_> = assets::file_names(model.assets()).into_iter().zip(assets).collect();
    for (name, tensors) in shards {
        files.push((name.clone(), safetensors(model, tensors)?));
    }
    if shards.len() > 1 {
        files.push((
            shards::INDEX.into(),
            Content::Bytes(shards::index(shards).into_bytes().into()),
        ));
    }
    Ok(files)
}
