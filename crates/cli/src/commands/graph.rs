//! `tensorhold graph`.

use std::path::PathBuf;
use std::process::ExitCode;

use tensorhold::render::bgv::Version;
use tensorhold::render::{Diagram, View, write_bgv};
use tensorhold::write_atomically;

use crate::args::Reading;
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// Draw a model's graph, or its tree of modules if it has none
#[derive(clap::Args)]
pub struct Graph {
    /// The model's file, folder or address (hf://, https://, s3://, gs://, az://)
    path: PathBuf,
    /// The file to write: .svg for a browser, .dot for Graphviz, or .bgv for Ideal Graph Visualizer and Seafoam
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Open this many levels of modules [default: as many as fit a few screens]
    #[arg(long, value_name = "N", conflicts_with = "all")]
    depth: Option<usize>,
    /// Show only this module or node, with its neighbours
    #[arg(long, value_name = "NAME")]
    focus: Option<String>,
    /// Fold nothing: show every node, with the constants and the shape arithmetic
    #[arg(long)]
    all: bool,
    /// The version of a .bgv file, from 1.0 to 8.0 [default: 7.0]
    #[arg(long, value_name = "VERSION")]
    bgv_version: Option<Version>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

enum Output {
    Svg,
    Dot,
    Bgv,
}

impl Graph {
    pub fn run(self, reading: &Reading) -> Outcome {
        let output = self.output_kind()?;
        // A drawing needs no tensor's data.
        let model = reading.options()?.keep_going(true).open(&self.path)?;
        model.warnings().iter().for_each(|warning| terminal::say("warning", warning));

        let view = if self.all { View::new().unfolded() } else { View::new() };
        let view = self.depth.into_iter().fold(view, View::depth);
        let view = self.focus.into_iter().fold(view, View::focus);
        write_atomically(&model, &self.output, self.force, |file| match output {
            Output::Svg => Ok(Diagram::new(&model, &view)?.write_svg(file)?),
            Output::Dot => Ok(Diagram::new(&model, &view)?.write_dot(file)?),
            Output::Bgv => write_bgv(&model, self.bgv_version.unwrap_or_default(), file),
        })?;
        Ok(ExitCode::SUCCESS)
    }

    fn output_kind(&self) -> Result<Output, Failure> {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let refuse = |cause: &str| Err(Failure::Usage(cause.into()));
        match extension.to_str() {
            Some("bgv") if self.depth.is_some() || self.focus.is_some() => refuse(
                "a .bgv file holds the whole graph; --depth and --focus are for .svg and .dot",
            ),
            Some("bgv") => Ok(Output::Bgv),
            Some("svg" | "dot" | "gv") if self.bgv_version.is_some() => {
                refuse("--bgv-version is for a .bgv file")
            }
            Some("svg") => Ok(Output::Svg),
            Some("dot" | "gv") => Ok(Output::Dot),
            _ => refuse("the output's name must end in .svg, .dot or .bgv"),
        }
    }
}
