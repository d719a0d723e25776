//! Maintenance tasks, run as `cargo xtask TASK`.

mod field_names;
mod field_numbers;
mod generated;
mod readmes;
mod regen_proto;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo xtask TASK [--check]

regen-proto  generates Rust code from the schemas in proto/
readmes      generates each crate's README from its crate docs

With --check, writes nothing and fails if a checked-in file is stale.";

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (task, is_check) = match arguments[..] {
        [task] => (task, false),
        [task, "--check"] => (task, true),
        _ => ("", false),
    };
    let files = match task {
        "regen-proto" => regen_proto::generate(&root),
        "readmes" => readmes::generate(&root),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let finish = if is_check { generated::check } else { generated::write };
    match files.and_then(|files| finish(&root, &files)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
