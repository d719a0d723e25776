//! The `tensorhold` command: it inspects, converts, checks, compares and draws ONNX, NeMo, PyTorch,
//! safetensors, GGUF, NumPy and TensorFlow models, without Python and without running anything in them.
//!
//! ```sh
//! tensorhold inspect model.onnx
//! tensorhold convert model.nemo out/ --dtype bf16
//! tensorhold manual | man -l -
//! ```

mod args;
#[cfg(unix)]
mod bus_error;
mod commands;
mod failure;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Opens ONNX, NeMo, PyTorch, safetensors, GGUF, NumPy and TensorFlow models, running nothing in them.
#[derive(Parser)]
#[command(name = "tensorhold", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    reading: args::Reading,
}

#[derive(Subcommand)]
enum Command {
    Inspect(commands::inspect::Inspect),
    Extract(commands::extract::Extract),
    Convert(commands::convert::Convert),
    Shapes(commands::shapes::Shapes),
    Graph(commands::graph::Graph),
    Stats(commands::stats::Stats),
    Diff(commands::diff::Diff),
    Check(commands::check::Check),
    Completions(commands::completions::Completions),
    Manual(commands::manual::Manual),
}

fn main() -> ExitCode {
    let Cli { command, reading } = Cli::parse();
    // As for diff(1), 1 means "different" there, so trouble is 2.
    let trouble = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    #[cfg(unix)]
    bus_error::exit_with(trouble);
    let outcome = match command {
        Command::Inspect(command) => command.run(&reading),
        Command::Extract(command) => command.run(&reading),
        Command::Graph(command) => command.run(&reading),
        Command::Shapes(command) => command.run(&reading),
        Command::Convert(command) => command.run(&reading),
        Command::Stats(command) => command.run(&reading),
        Command::Check(command) => command.run(&reading),
        Command::Diff(command) => command.run(&reading),
        Command::Completions(command) => command.run(Cli::command()),
        Command::Manual(command) => command.run(Cli::command()),
    };
    outcome.unwrap_or_else(|failure| failure.report(trouble.into()))
}
