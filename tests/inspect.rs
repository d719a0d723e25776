//! `tensorhold inspect`.

use std::io::{Cursor, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{Desk, assert_has, floats, nemo_fixture};

#[test]
fn the_summary_has_what_a_person_wants_first() {
    let summary = Desk::new().ok("inspect digits.onnx");
    let parts = [
        "ONNX",
        "pytorch",
        "ai.onnx 17",
        "image: f32 [batch, 1, 8, 8]",
        "logits: f32 [batch, 10]",
        "Conv 1",
        "f32 17.9 kB",
        "head.weight",
    ];
    assert_has(&summary, &parts);
}

#[test]
fn a_large_model_still_fits_a_screen_unless_all_is_asked_for() {
    let desk = Desk::new();
    desk.write_onnx(
        "large",
        (0..5000).map(|index| floats(&format!("{index:0>200}"), &[], &[0.0])).collect(),
    );
    let summary = desk.ok("inspect large");
    assert!(
        summary.lines().count() <= 30 && summary.lines().all(|line| line.chars().count() <= 100),
        "{summary}"
    );
    assert!(desk.ok("inspect --all large").lines().count() > 5000);

    let mut child = desk
        .command("inspect --all large")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let closed_pipe = child.wait_with_output().unwrap();
    assert_eq!((closed_pipe.status.code(), closed_pipe.stderr.len()), (Some(0), 0));
}

#[test]
fn json_lists_the_selected_tensors() {
    let listing = Desk::new()
        .json("inspect --json digits.onnx --only head.* --only conv.bias --exclude *.weight");
    let entry = |name, len| json!({"name": name, "dtype": "f32", "shape": [len], "bytes": 4 * len});
    assert_eq!(listing["tensors"], json!([entry("conv.bias", 16), entry("head.bias", 10)]));
    assert_eq!(
        (&listing["format"], &listing["metadata"]["producer_name"]),
        (&json!("onnx"), &json!("pytorch"))
    );
    assert_eq!((&listing["assets"], &listing["warnings"]), (&json!([]), &json!([])));
}

#[test]
fn a_pattern_that_matches_nothing_is_named() {
    let run = Desk::new().run("inspect digits.onnx --only head.* --only haed.*");
    assert_eq!(
        (run.status, &*run.stderr),
        (Some(0), "warning: the pattern haed.* matches no tensor\n")
    );
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let (desk, name) = (Desk::new(), "a\x1b[2J\u{9b}\u{202e}\x7f\rb");
    desk.write_onnx("twice", vec![floats(name, &[], &[0.0]); 2]);
    desk.write_onnx("faulty", vec![floats(name, &[2], &[0.0])]);
    for arguments in [
        "inspect twice",
        "inspect --all twice",
        "inspect --json twice",
        "inspect faulty",
        "convert --dry-run twice out/",
    ] {
        let run = desk.run(arguments);
        let text = String::from_utf8(run.stdout).unwrap() + &run.stderr;
        assert!(text.contains("[2J") && text.split('\n').all(tensorhold::is_printable), "{text:?}");
    }
    assert_eq!(desk.json("inspect --json twice")["tensors"][0]["name"], name);
}

#[test]
fn refusals_exit_1_and_wrong_usage_2() {
    let desk = Desk::new();
    desk.write("cut.onnx", &desk.read("digits.onnx")[..9000]);
    desk.fails("inspect cut.onnx", 1, &["cut.onnx", "truncated"]);
    desk.fails("inspect absent.onnx", 1, &["absent.onnx", "not found"]);
    desk.fails("inspect digits.onnx --only nothing", 1, &["no tensor matches"]);
    desk.fails(
        "inspect digits.onnx --limit max_tensors=3",
        1,
        &["limit of 3", "--limit max_tensors="],
    );
    desk.fails("inspect", 2, &["PATH"]);
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_zipped_nemo_folder_opens_and_any_other_zip_is_called_what_it_is() {
    let desk = Desk::new();
    let checkpoint = include_bytes!("../crates/pytorch/tests/fixtures/training.ckpt");
    desk.write("asr.zip", zipped(&[("asr/model_weights.ckpt", checkpoint)]));
    assert_has(&desk.ok("inspect --all asr.zip"), &["NeMo", "state_dict.body.0.weight"]);

    let cases = [
        ("v1/speech.nemo", &nemo_fixture("speech")[..], "unpack it first, and open v1/speech.nemo"),
        ("last.ckpt", checkpoint, "unpack it first, and open last.ckpt"),
        ("model/archive_format", b"pt2", "torch.export"),
        ("notes.txt", b"", "no model file"),
    ];
    for (member, content, cause) in cases {
        desk.write("other.zip", zipped(&[(member, content)]));
        desk.fails("inspect other.zip", 1, &[cause]);
    }
}
