//! Maintenance tasks, run as `cargo xtask TASK`.

mod field_names;
mod field_numbers;
mod regen_proto;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo xtask regen-proto [--check]

Generates Rust code from the schemas in proto/.
With --check, writes nothing and fails if the checked-in code is stale.";

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["regen-proto"] => regen_proto::write(&root),
        ["regen-proto", "--check"] => regen_proto::check(&root),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
