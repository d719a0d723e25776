//! The arguments that several commands share.

use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use globset::{GlobBuilder, GlobSet};
use tensorhold::{DType, Error, Limits, Model, OpenOptions, Result, Tensor};

use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Read files by position in place of mapping them
    #[arg(long, global = true)]
    no_mmap: bool,
    /// The most threads to use [default: one for each core, up to 16]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
    /// Change a limit on what a file may describe, such as max_expansion_bytes=64GiB
    #[arg(long, global = true, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(String, u64)>,
}

impl Reading {
    pub fn options(&self) -> Result<OpenOptions> {
        let mut limits = Limits::default();
        self.limit.iter().try_for_each(|(name, value)| limits.set(name, *value))?;
        Ok(OpenOptions::new()
            .memory_map(!self.no_mmap)
            .threads(self.threads.unwrap_or(0))
            .limits(limits))
    }

    /// Opens a model and shows its warnings.
    pub fn open(&self, path: &Path) -> Result<Model> {
        let model = self.options()?.open(path)?;
        model.warnings().iter().for_each(|warning| terminal::say("warning", warning));
        Ok(model)
    }
}

fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=N")?;
    Limits::default().set(name, 0).map_err(|error| error.to_string())?;
    Ok((name.into(), size(value)?))
}

/// A number, with or without a unit such as `MB` or `GiB`.
pub fn size(text: &str) -> Result<u64, String> {
    text.parse::<bytesize::ByteSize>().map(|size| size.as_u64())
}

pub fn float_type() -> impl TypedValueParser<Value = DType> {
    PossibleValuesParser::new(["f32", "f16", "bf16", "f64"]).try_map(|name| name.parse())
}

#[derive(Args)]
pub struct Selection {
    /// Take only the tensors whose names match; may be repeated
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    pub only: Vec<String>,
    /// Leave out the tensors whose names match; may be repeated
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    pub exclude: Vec<String>,
}

impl Selection {
    /// The selected tensors of a model. Selecting none of those that it has is an error.
    pub fn apply<'m>(&self, model: &'m Model) -> Result<Vec<(&'m str, &'m Tensor)>> {
        let (only, exclude) = (name_test(&self.only)?, name_test(&self.exclude)?);
        let is_selected =
            |(name, _): &(&str, _)| (self.only.is_empty() || only(name)) && !exclude(name);
        let selected: Vec<_> = model.tensors().filter(is_selected).collect();
        if selected.is_empty() && model.tensors().len() > 0 {
            return Err(Error::invalid_request("no tensor matches the selection")
                .in_file(model.input().name()));
        }
        Ok(selected)
    }
}

/// Whether a name matches one of the globs. Names can hold brackets, so each also stands for itself.
pub fn name_test(patterns: &[String]) -> Result<impl Fn(&str) -> bool + Send + Sync + 'static> {
    let globs = patterns
        .iter()
        .flat_map(|pattern| GlobBuilder::new(pattern).backslash_escape(true).build());
    let (globs, patterns) =
        (GlobSet::new(globs).map_err(Error::invalid_request)?, patterns.to_vec());
    Ok(move |name: &str| {
        patterns.iter().any(|pattern| pattern == name)
            || (!globs.is_empty() && globs.is_match(name))
    })
}
