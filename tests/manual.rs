//! The commands in the manual, run as they are written, on small files of the names that it uses.

use std::fs;
use std::path::{Path, PathBuf};

use crate::remote::server::{Reply, Server};
use crate::support::{Desk, assert_has, nemo_fixture};

const DIGITS: &[u8] = include_bytes!("../models/digits.onnx");

fn pages(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| pages(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|it| *it == "md").map(|_| path.into())),
    }
}

fn furnished_desk() -> Desk {
    let (desk, commit) = (Desk::new(), "0".repeat(40));
    let cached = "hub/models--Xenova--all-MiniLM-L6-v2";
    desk.write(&format!("{cached}/refs/main"), &commit);
    desk.write(&format!("{cached}/snapshots/{commit}/onnx/model.onnx"), DIGITS);
    for name in ["models/digits.onnx", "model.onnx", "decoder.onnx"] {
        desk.write(name, DIGITS);
    }
    desk.write("parakeet.nemo", nemo_fixture("speech"));
    desk.write("last.ckpt", include_bytes!("../crates/pytorch/tests/fixtures/training.ckpt"));
    desk.write("model.gguf", include_bytes!("../crates/gguf/tests/fixtures/plain.gguf"));
    desk.write("golden.bin", [0x3c; 256]);
    desk.write("output.bin", [0x3c; 256]);
    desk.ok("convert model.onnx ported.safetensors");
    desk
}

#[test]
fn every_command_works_and_prints_what_is_shown() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let store = Server::start(|request| Reply::file(request, &nemo_fixture("speech")));
    let mut count = 0;
    for page in [pages(&top.join("docs")), vec![top.join("README.md")]].concat() {
        for block in fs::read_to_string(&page).unwrap().split("```").skip(1).step_by(2) {
            let (desk, mut printed) = (furnished_desk(), None);
            for line in block.lines().skip(1) {
                let Some(rest) = line.trim_start_matches("$ ").strip_prefix("tensorhold ") else {
                    let shown = printed.as_deref().filter(|_| block.starts_with("console"));
                    shown.inspect(|printed| assert_has(printed, &[line.trim_end_matches('…')]));
                    continue;
                };
                let mut command = desk.command(rest.split(['#', '>']).next().unwrap().trim());
                command.env("HF_HUB_CACHE", desk.path("hub")).env("HF_HUB_OFFLINE", "1");
                command.env("AWS_ENDPOINT_URL_S3", &store.url).env("AWS_SKIP_SIGNATURE", "true");
                let output = command.output().unwrap();
                let said = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.success(), "{}: {line}: {said}", page.display());
                printed = Some(String::from_utf8_lossy(&output.stdout).into_owned());
                count += 1;
            }
        }
    }
    assert!(count > 20, "only {count} commands were found");
}
