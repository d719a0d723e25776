//! Whatever goes wrong, the old output stands whole or the new one does.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::time::{Instant, SystemTime};

use tensorhold::{ConvertOptions, ErrorKind, OpenOptions};

use crate::support::{Desk, assert_has, raw};

const BINARY: &str = env!("CARGO_BIN_EXE_tensorhold");
/// More shards than the command holds open.
const TENSORS: usize = 70;
const OUTPUTS: [&str; 4] =
    ["out/a.safetensors", "out/a.npz", "out/a/", "out/a/ --max-shard-size 1"];

/// Models `1` and `2`, each of whose bytes is its name, and an empty folder `out`.
fn desk() -> Desk {
    let desk = Desk::new();
    for version in [1, 2] {
        let tensor = |index| raw(&format!("w{index}"), 2, &[1 << 16], vec![version; 1 << 16]);
        desk.write_onnx(&version.to_string(), (0..TENSORS).map(tensor).collect());
    }
    fs::create_dir(desk.path("out")).unwrap();
    desk
}

/// Which of the models an output is. It must be all of one.
#[track_caller]
fn version_of(desk: &Desk, output: &str) -> u8 {
    let model = desk.open(output.split(' ').next().unwrap());
    let version = model.tensor("w0").unwrap().to_bytes().unwrap()[0];
    assert_eq!(model.tensors().len(), TENSORS);
    for (name, tensor) in model.tensors() {
        assert!(tensor.to_bytes().unwrap() == vec![version; 1 << 16], "{name} is not of {version}");
    }
    version
}

fn all_names(desk: &Desk) -> Vec<String> {
    let inner = if desk.path("out/a").exists() { desk.list("out/a") } else { Vec::new() };
    [desk.list("out"), inner].concat()
}

#[track_caller]
fn assert_refused(output: Output, parts: &[&str]) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert_has(&said, parts);
    assert!(said.starts_with("error: "), "{said}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_kill_or_ctrl_c_at_any_moment_leaves_one_whole_version_and_no_lasting_litter() {
    for output in OUTPUTS {
        let (desk, start) = (desk(), Instant::now());
        desk.ok(&format!("convert 1 {output}"));
        let (whole_run, names, mut version) = (start.elapsed(), all_names(&desk), 1);
        for step in 0..24 {
            let mut command = desk.command(&format!("convert {} {output} --force", 3 - version));
            let mut child = command.stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole_run * step / 18);
            if step % 2 == 0 {
                child.kill().unwrap();
            } else {
                let interrupt = format!("kill -INT {}", child.id());
                Command::new("sh").args(["-c", &interrupt]).status().unwrap();
            }
            assert_ne!(child.wait().unwrap().code(), Some(1));
            version = version_of(&desk, output);
            let hidden = all_names(&desk).into_iter().filter(|name| name.starts_with('.'));
            assert!(hidden.count() <= 1);
        }
        desk.ok(&format!("convert 1 {output} --force"));
        assert_eq!(all_names(&desk), names);
    }
}

#[test]
fn shards_that_replace_their_namesakes_are_never_a_mix() {
    let (desk, output) = (desk(), OUTPUTS[3]);
    desk.ok(&format!("convert 1 {output}"));
    let names = all_names(&desk);
    // Each time, the folder is as the failure before left it.
    for (round, version) in [2, 1, 2, 1].into_iter().enumerate() {
        let model = desk.open(&version.to_string());
        let options = ConvertOptions::new().max_shard_size(1).force(true);
        let plan = options.plan(&model, desk.path("out/a")).unwrap();
        // No file can replace a folder, so the moves stop halfway.
        let obstacle = plan.files()[TENSORS / 2 - round].path();
        fs::remove_file(obstacle).and_then(|()| fs::create_dir(obstacle)).unwrap();
        assert!(plan.write(&|_| ()).is_err());
        fs::remove_dir(obstacle).unwrap();
        assert_eq!(version_of(&desk, output), version);
        assert!(all_names(&desk).len() <= 3 * names.len());
    }
    desk.ok(&format!("convert 2 {output} --force"));
    assert_eq!((version_of(&desk, output), all_names(&desk)), (2, names));
}

/// Converts over each kind of output, and to a new folder, by a command that must fail for this `cause`.
fn assert_old_output_stands(cause: &str, run: impl Fn(&Desk, Vec<&str>) -> Output) {
    for output in OUTPUTS {
        let desk = desk();
        desk.ok(&format!("convert 1 {output}"));
        let names = all_names(&desk);
        for target in [output, "out/new/"] {
            let arguments = format!("convert 2 {target} --force");
            assert_refused(run(&desk, arguments.split(' ').collect()), &["out/", cause]);
            assert_eq!((version_of(&desk, output), &all_names(&desk)), (1, &names));
        }
    }
}

#[test]
fn with_no_room_the_old_output_stands() {
    // A cap on a file's size fails the same calls that a full disk does, and needs no mount.
    assert_old_output_stands("too large", |desk, arguments| {
        let script = r#"trap "" XFSZ; ulimit -f 32; exec "$@""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh", BINARY]).args(arguments);
        shell.current_dir(desk.path("")).output().unwrap()
    });
}

#[test]
fn with_no_permission_the_old_output_stands() {
    assert_old_output_stands("denied", |desk, arguments| {
        let set_mode = |mode| {
            let folders =
                ["out", "out/a"].map(|it| desk.path(it)).into_iter().filter(|it| it.exists());
            folders.for_each(|it| fs::set_permissions(it, Permissions::from_mode(mode)).unwrap())
        };
        let mut command = Command::new(BINARY);
        if desk.path("out").metadata().unwrap().uid() == 0 {
            // Root may write anywhere, and another user may not reach the build's folder.
            Command::new("cp").arg(BINARY).arg(desk.path("tensorhold")).status().unwrap();
            command = Command::new(desk.path("tensorhold"));
            command.uid(65534).gid(65534);
        }
        set_mode(0o555);
        let output = command.args(arguments).current_dir(desk.path("")).output().unwrap();
        set_mode(0o755);
        output
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_named() {
    let desk = Desk::new();
    for command in ["inspect", "inspect --json", "stats", "check", "shapes"] {
        let mut command = desk.command(&format!("{command} digits.onnx"));
        let output = command.stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_refused(output, &["standard output: No space"]);
    }
}

fn cut(desk: &Desk) {
    desk.write("2", "");
}

fn rewrite(desk: &Desk) {
    let mut file = File::options().write(true).open(desk.path("2")).unwrap();
    file.write_all(&desk.read("1")).unwrap();
    // The file system's clock may not have moved yet.
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

/// With a file of the same size and time.
fn replace(desk: &Desk) {
    desk.write("other", desk.read("1"));
    let time = desk.path("2").metadata().unwrap().modified().unwrap();
    File::options().write(true).open(desk.path("other")).unwrap().set_modified(time).unwrap();
    fs::rename(desk.path("other"), desk.path("2")).unwrap();
}

#[test]
fn an_input_that_changes_during_a_conversion_gives_no_output() {
    // Cutting a mapped file is a signal, which only the command catches.
    let cases = [
        (cut as fn(&Desk), false),
        (rewrite, false),
        (rewrite, true),
        (replace, false),
        (replace, true),
    ];
    for (change, memory_map) in cases {
        for output in &OUTPUTS[..3] {
            let (desk, once) = (desk(), std::sync::Once::new());
            let model = OpenOptions::new().memory_map(memory_map).open(desk.path("2")).unwrap();
            let plan = ConvertOptions::new().plan(&model, desk.path(output)).unwrap();
            let error = plan.write(&|_| once.call_once(|| change(&desk))).unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::Changed), "{error}");
            assert_eq!(desk.list("out"), [""; 0]);
        }
    }
}

#[test]
fn an_input_that_changes_while_it_is_streamed_ends_in_a_message() {
    for (change, if_mapped) in
        [(cut as fn(&Desk), "cut short"), (rewrite, "changed"), (replace, "changed")]
    {
        for (mode, cause) in [("--threads=1", if_mapped), ("--no-mmap", "changed")] {
            let desk = Desk::new();
            for version in [1, 2] {
                let tensor = raw("w", 2, &[1 << 20], vec![version; 1 << 20]);
                desk.write_onnx(&version.to_string(), vec![tensor]);
            }
            let command = format!("extract 2 w --raw --dtype f32 {mode}");
            assert_refused(run_and_change(&desk, &command, change), &[cause]);
        }
    }
}

#[test]
fn an_input_that_changes_while_it_is_listed_ends_in_a_message() {
    for command in ["inspect 2 --json", "shapes 2 --json"] {
        let desk = Desk::new();
        for version in [1, 2] {
            let tensor = |index| raw(&format!("{index:01000}"), 2, &[1], vec![version]);
            desk.write_onnx(&version.to_string(), (0..1000).map(tensor).collect());
        }
        assert_refused(run_and_change(&desk, command, rewrite), &["changed"]);
    }
}

/// Makes the change while the command, which must print more than a pipe holds, waits for its reader.
fn run_and_change(desk: &Desk, arguments: &str, change: fn(&Desk)) -> Output {
    let mut command = desk.command(arguments);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    change(desk);
    child.wait_with_output().unwrap()
}
