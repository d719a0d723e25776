//! `tensorhold completions`.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::failure::Outcome;
use crate::terminal;

/// Print a shell's script for completing this command
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut definition: clap::Command) -> Outcome {
        // Into memory, since the generator panics if it cannot write.
        let (mut script, name) = (Vec::new(), definition.get_name().to_owned());
        clap_complete::generate(self.shell, &mut definition, name, &mut script);
        terminal::print(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
