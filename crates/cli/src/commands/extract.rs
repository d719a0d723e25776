//! `tensorhold extract`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use tensorhold::{Asset, DType, ErrorKind, Model, Overflow, Tensor};

use super::preview;
use crate::args::{Reading, float_type};
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// Preview one tensor or asset, or save it
#[derive(clap::Args)]
pub struct Extract {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    /// A tensor's name, or an asset's name or config key
    name: String,
    /// Save a tensor as FILE.npy, or an asset as it is
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give the bare bytes (little-endian, row-major), on standard output unless -o names a file
    #[arg(long)]
    raw: bool,
    /// Convert the tensor to this type
    #[arg(long, value_parser = float_type())]
    dtype: Option<DType>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

impl Extract {
    pub fn run(self, reading: &Reading) -> Outcome {
        if self.raw && self.output.is_none() && io::stdout().is_terminal() {
            return Err(Failure::Usage(
                "--raw gives bare bytes, which a terminal cannot show; redirect them, or use -o"
                    .into(),
            ));
        }
        let model = reading.options()?.open(&self.path)?;
        match (model.tensor(&self.name), model.asset(&self.name)) {
            (Ok(tensor), _) => self.tensor(&model, tensor),
            (_, Ok(asset)) => self.asset(&model, asset),
            (_, Err(error)) if matches!(error.kind(), ErrorKind::NoSuchName { near, .. } if !near.is_empty()) => {
                Err(error.into())
            }
            (Err(error), _) => Err(error.into()),
        }
    }

    fn tensor(&self, model: &Model, stored: &Tensor) -> Outcome {
        if let Some(fault) = stored.fault() {
            return Err(fault.into());
        }
        let tensor = stored.cast(self.dtype.unwrap_or(stored.dtype()), Overflow::Infinity)?;
        let bar = terminal::progress_bar(if self.output.is_some() || self.raw {
            tensor.byte_len()
        } else {
            0
        });
        let mut out = terminal::stdout();
        match &self.output {
            Some(path) if self.raw => {
                tensorhold::save_bytes(model, tensor.region(), path, self.force, &|bytes| {
                    bar.inc(bytes)
                })?
            }
            Some(path)
                if path
                    .extension()
                    .is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) =>
            {
                tensorhold::save_npy(model, &tensor, path, self.force, &|bytes| bar.inc(bytes))?;
            }
            Some(_) => {
                return Err(Failure::Usage(
                    "a tensor is saved as FILE.npy, or with --raw as its bare bytes".into(),
                ));
            }
            None if self.raw => tensor.write_to(bar.wrap_write(&mut out))?,
            None => preview::tensor(&self.name, &tensor, &mut out)?,
        }
        out.flush()?;
        model.input().folder().check_unchanged()?;
        Ok(ExitCode::SUCCESS)
    }

    fn asset(&self, model: &Model, asset: &Asset) -> Outcome {
        if self.dtype.is_some() {
            return Err(Failure::Usage("--dtype converts a tensor, and this is an asset".into()));
        }
        let mut out = terminal::stdout();
        match &self.output {
            Some(path) => tensorhold::save_bytes(model, asset.region(), path, self.force, &|_| ())?,
            None if self.raw => drop(io::copy(&mut asset.region().reader(), &mut out)?),
            None => preview::asset(asset, &mut out)?,
        }
        out.flush()?;
        model.input().folder().check_unchanged()?;
        Ok(ExitCode::SUCCESS)
    }
}
