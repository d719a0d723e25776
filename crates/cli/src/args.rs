//! The arguments that several commands share.

use std::num::ParseIntError;
use std::path::Path;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use globset::{GlobBuilder, GlobSet};
use tensorhold::{DType, Error, ErrorKind, Limits, Model, OpenOptions, Remote, Result, Tensor};

use crate::failure::Failure;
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
            .remote(Remote::new().on_download(terminal::download_bar()))
            .limits(limits))
    }

    /// Opens a model and shows its warnings.
    pub fn open(&self, path: &Path) -> Result<Model> {
        let model = self.options()?.open(path)?;
        model.warnings().iter().for_each(|warning| terminal::say("warning", warning));
        Ok(model)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Bare arrays")]
pub struct Bare {
    /// Read a file such as output.bin as a bare little-endian array of this type
    #[arg(long, value_name = "TYPE")]
    dtype: Option<DType>,
    /// That array's shape [default: as long as the file]
    #[arg(long, value_name = "16x256", requires = "dtype")]
    shape: Option<Sizes>,
}

impl Bare {
    /// Opens a bare array if a type is given, unless the file's name is that of a model.
    pub fn open(&self, reading: &Reading, path: &Path) -> Result<Model, Failure> {
        let address = tensorhold::as_address(path).map(tensorhold::without_query);
        let name = address.map_or(path.to_string_lossy(), Into::into).to_ascii_lowercase();
        let is_model = path.is_dir()
            || (!name.ends_with(".bin") && tensorhold::format_by_name(&name).is_some());
        if let Some(dtype) = self.dtype.filter(|_| !is_model) {
            let shape = self.shape.as_ref().map(|shape| &shape.0[..]);
            match reading.options()?.open_bare(path, dtype, shape) {
                // An address shows only now that it is a folder's.
                Err(error) if matches!(error.kind(), ErrorKind::NotAModel(_)) => {}
                opened => return Ok(opened?),
            }
        }
        reading.open(path).map_err(|error| match error.kind() {
            ErrorKind::NotAModel(_) if !is_model => {
                Failure::Refused(error, Some("--dtype reads it as a bare array".into()))
            }
            _ => error.into(),
        })
    }
}

/// Sizes between `x`s or commas.
#[derive(Clone)]
pub struct Sizes(pub Vec<usize>);

impl FromStr for Sizes {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        text.split_terminator(['x', 'X', ','])
            .map(|size| size.trim().parse())
            .collect::<Result<_, _>>()
            .map(Self)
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
        let selected = self.filter(model)?;
        if selected.is_empty() && (model.tensors().len() > 0 || !self.only.is_empty()) {
            return Err(Error::invalid_request("no tensor matches the selection")
                .in_file(model.input().name()));
        }
        self.warn_of_idle_patterns(model.tensors().map(|(name, _)| name))?;
        Ok(selected)
    }

    /// One pattern among several that matches nothing is most likely a slip.
    pub fn warn_of_idle_patterns<'n>(
        &self,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Result<()> {
        for pattern in self.only.iter().chain(&self.exclude) {
            if !names.clone().any(name_test(std::slice::from_ref(pattern))?) {
                terminal::say("warning", format_args!("the pattern {pattern} matches no tensor"));
            }
        }
        Ok(())
    }

    /// The selected tensors of a model, if there are any.
    pub fn filter<'m>(&self, model: &'m Model) -> Result<Vec<(&'m str, &'m Tensor)>> {
        let (only, exclude) = (name_test(&self.only)?, name_test(&self.exclude)?);
        Ok(model
            .tensors()
            .filter(|(name, _)| (self.only.is_empty() || only(name)) && !exclude(name))
            .collect())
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
