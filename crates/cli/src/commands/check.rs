//! `tensorhold check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use tensorhold::{Findings, printable};

use crate::args::{Reading, Selection};
use crate::failure::Outcome;
use crate::terminal::{self, counted};

/// Read everything, and report every fault
#[derive(clap::Args)]
pub struct Check {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Print the faults and the warnings as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, reading: &Reading) -> Outcome {
        let (findings, checked, name) =
            match reading.options()?.keep_going(true).verify_checksums(true).open(&self.path) {
                Ok(model) => {
                    let tensors = self.selection.apply(&model)?;
                    let bar = terminal::reading_bar(&tensors);
                    let findings = tensorhold::check(&model, &tensors, &|bytes| bar.inc(bytes));
                    (findings, tensors.len(), model.input().name().to_owned())
                }
                Err(fault) if self.json => {
                    (Findings { faults: vec![fault], warnings: Vec::new() }, 0, String::new())
                }
                Err(fault) => return Err(fault.into()),
            };
        terminal::unless_closed(self.show(&findings, checked, &name))?;
        Ok(if findings.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn show(
        &self,
        Findings { faults, warnings }: &Findings,
        checked: usize,
        name: &str,
    ) -> io::Result<()> {
        if self.json {
            let faults: Vec<_> = faults
                .iter()
                .map(|fault| json!({"tensor": fault.tensor(), "message": fault.to_string()}))
                .collect();
            return terminal::print_json(
                &json!({"tensors": checked, "faults": faults, "warnings": warnings}),
            );
        }
        warnings.iter().for_each(|warning| terminal::say("warning", warning));
        let mut out = terminal::stdout();
        faults.iter().try_for_each(|fault| writeln!(out, "fault: {fault}"))?;
        let checked = counted(checked, "tensor");
        let (faults, warnings) =
            (counted(faults.len(), "fault"), counted(warnings.len(), "warning"));
        writeln!(out, "{}: {checked} checked, {faults}, {warnings}", printable(name))?;
        out.flush()
    }
}
