//! `tensorhold inspect`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use tensorhold::Metadata;

use super::summary::Summary;
use crate::args::{Reading, Selection};
use crate::failure::Outcome;
use crate::terminal;

/// Show what a model holds, on one screen
#[derive(clap::Args)]
pub struct Inspect {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    /// Show every tensor, asset and metadata entry
    #[arg(long)]
    all: bool,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct Listing<'a> {
    format: &'a str,
    metadata: &'a Metadata,
    tensors: Vec<TensorEntry<'a>>,
    assets: Vec<AssetEntry<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
pub struct TensorEntry<'a> {
    name: &'a str,
    dtype: &'a str,
    shape: &'a [usize],
    bytes: u64,
}

impl<'a> TensorEntry<'a> {
    pub fn new((name, tensor): (&'a str, &'a tensorhold::Tensor)) -> Self {
        Self { name, dtype: tensor.dtype().name(), shape: tensor.shape(), bytes: tensor.byte_len() }
    }
}

#[derive(Serialize)]
struct AssetEntry<'a> {
    name: &'a str,
    bytes: u64,
    keys: &'a [String],
}

impl Inspect {
    pub fn run(self, reading: &Reading) -> Outcome {
        let model = reading.open(&self.path)?;
        let tensors = self.selection.apply(&model)?;
        if self.json {
            let assets = model.assets().iter().map(|it| AssetEntry {
                name: it.name(),
                bytes: it.region().len(),
                keys: it.keys(),
            });
            terminal::print_json(&Listing {
                format: model.format().name(),
                metadata: model.metadata(),
                tensors: tensors.into_iter().map(TensorEntry::new).collect(),
                assets: assets.collect(),
                warnings: model.warnings(),
            })?;
        } else {
            let mut out = terminal::stdout();
            Summary { model: &model, graph: model.graph()?, tensors, all: self.all }
                .write(&mut out)?;
            out.flush()?;
        }
        model.input().folder().check_unchanged()?;
        Ok(ExitCode::SUCCESS)
    }
}
