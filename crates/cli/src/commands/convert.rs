//! `tensorhold convert`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use tensorhold::{ConvertOptions, DType, Error, ErrorKind, Plan, printable};

use super::inspect::TensorEntry;
use crate::args::{self, Reading, Selection, name_test};
use crate::failure::{Failure, Outcome};
use crate::terminal::{self, Table, counted, size};

/// Write a model as safetensors, .npz, or a folder with its config and tokenizer
#[derive(clap::Args)]
pub struct Convert {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// OUT.safetensors, OUT.npz, or a folder OUT/
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Convert float and quantized tensors to this type; integers stay as they are
    #[arg(long, value_parser = args::float_type())]
    dtype: Option<DType>,
    /// Clamp a value that is too large for --dtype, in place of refusing
    #[arg(long, requires = "dtype")]
    saturate: bool,
    #[command(flatten)]
    selection: Selection,
    /// Take only the tensors under a prefix, such as state_dict, and drop it from their names
    #[arg(long, value_name = "PREFIX")]
    root: Option<String>,
    /// Replace each match of a regular expression in the names, as in 'layer\.(\d+)=block.${1}'; may be repeated
    #[arg(long, value_name = "PATTERN=NEW")]
    rename: Vec<String>,
    /// Give an ONNX export, or a Llama or Qwen GGUF, its checkpoint's names and layouts back
    #[arg(long)]
    restore_names: bool,
    /// Split a folder's weights into shards of at most this size, such as 5GB
    #[arg(long, value_name = "SIZE", value_parser = args::size)]
    max_shard_size: Option<u64>,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace output that exists
    #[arg(long)]
    force: bool,
    /// Print the files and the tensors as JSON
    #[arg(long)]
    json: bool,
}

impl Convert {
    pub fn run(self, reading: &Reading) -> Outcome {
        let options = self.options()?;
        options.check_output(&self.output).map_err(|error| Failure::Usage(error.to_string()))?;
        let model = reading.open(&self.input)?;
        let plan = options.plan(&model, &self.output).map_err(with_way_past)?;
        // A pattern may also be meant for a name that only the conversion gives.
        if self.root.is_none() && !self.restore_names {
            self.selection.warn_of_idle_patterns(model.tensors().map(|(name, _)| name))?;
        }
        plan.notes().iter().for_each(|note| terminal::say("note", note));
        let bytes = plan.files().iter().fold(0, |sum, file| file.size().saturating_add(sum));
        if !self.dry_run {
            let bar = terminal::progress_bar(bytes);
            plan.write(&|bytes| bar.inc(bytes)).map_err(with_way_past)?;
        }
        self.show(&plan, bytes)
    }

    fn options(&self) -> Result<ConvertOptions, Failure> {
        let mut options = ConvertOptions::new()
            .saturate(self.saturate)
            .restore_names(self.restore_names)
            .force(self.force);
        options = options.exclude(name_test(&self.selection.exclude)?);
        if !self.selection.only.is_empty() {
            options = options.only(name_test(&self.selection.only)?);
        }
        options = self.dtype.into_iter().fold(options, ConvertOptions::dtype);
        options = self.root.iter().fold(options, ConvertOptions::root);
        options = self.max_shard_size.into_iter().fold(options, ConvertOptions::max_shard_size);
        self.rename.iter().try_fold(options, |options, rule| {
            let (pattern, new) = rule
                .rsplit_once('=')
                .ok_or_else(|| Failure::Usage(format!("--rename {rule} is not PATTERN=NEW")))?;
            options.rename(pattern, new).map_err(|error| Failure::Usage(error.to_string()))
        })
    }

    fn show(&self, plan: &Plan<'_>, bytes: u64) -> Outcome {
        if self.json {
            let files = plan.files().iter().map(|file| serde_json::json!({"path": file.path().to_string_lossy(), "bytes": file.size()}));
            let tensors: Vec<_> = plan.tensors().map(TensorEntry::new).collect();
            terminal::print_json(
                &serde_json::json!({"files": files.collect::<Vec<_>>(), "tensors": tensors, "notes": plan.notes()}),
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        let mut out = terminal::stdout();
        if self.dry_run {
            let mut table = Table::new("llll");
            for (name, tensor) in plan.tensors() {
                let stored = tensor
                    .name()
                    .filter(|stored| *stored != name)
                    .map(|stored| format!("from {stored}"));
                table.row([
                    name,
                    tensor.dtype().name(),
                    &format!("{:?}", tensor.shape()),
                    &stored.unwrap_or_default(),
                ]);
            }
            table.write(&mut out)?;
        }
        let verb = if self.dry_run { "would write" } else { "wrote" };
        let (tensors, output) =
            (counted(plan.tensors().len(), "tensor"), self.output.to_string_lossy());
        writeln!(out, "{verb} {tensors} to {} ({})", printable(&output), size(bytes))?;
        let mut table = Table::new("llr");
        for file in plan.files().iter().filter(|file| file.path() != self.output) {
            table.row([String::new(), file.path().display().to_string(), size(file.size())]);
        }
        table.write(&mut out)?;
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn with_way_past(error: Error) -> Failure {
    let is_its_own =
        !matches!(error.kind(), ErrorKind::Transfer(_) | ErrorKind::Denied(_) | ErrorKind::Changed);
    // The hint gets pasted into a shell, so the name must not end its quotes.
    let quoted = error.tensor().filter(|_| is_its_own).map(|name| name.replace('\'', r"'\''"));
    let exclude = quoted.map(|name| format!("--exclude '{name}' leaves it out"));
    match (matches!(error.kind(), ErrorKind::OutOfRange { .. }), Failure::from(error)) {
        (true, Failure::Refused(error, _)) => {
            Failure::Refused(error, Some("--saturate clamps such values".into()))
        }
        (_, Failure::Refused(error, hint)) => Failure::Refused(
            error,
            hint.into_iter().chain(exclude).reduce(|first, second| format!("{first}, or {second}")),
        ),
        (_, usage) => usage,
    }
}
