//! `tensorhold manual`.

use std::io::Write;
use std::process::ExitCode;

use clap_mangen::Man;

use crate::failure::Outcome;
use crate::terminal;

/// Print the manual page, for man(1)
#[derive(clap::Args)]
pub struct Manual;

impl Manual {
    /// One page, with a section for each command.
    pub fn run(self, definition: clap::Command) -> Outcome {
        let (mut page, whole) = (Vec::new(), Man::new(definition.clone()));
        whole.render_title(&mut page)?;
        whole.render_name_section(&mut page)?;
        whole.render_synopsis_section(&mut page)?;
        whole.render_options_section(&mut page)?;
        for command in definition.get_subcommands() {
            let name = format!("{} {}", definition.get_name(), command.get_name());
            let (mut sections, part) = (Vec::new(), Man::new(command.clone().bin_name(&name)));
            part.render_synopsis_section(&mut sections)?;
            part.render_description_section(&mut sections)?;
            part.render_options_section(&mut sections)?;
            let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
            write!(page, ".SH \"{}\"\n{subsections}", name.to_uppercase())?;
        }
        terminal::print(&page)?;
        Ok(ExitCode::SUCCESS)
    }
}
