//! A folder to run the command in, and small models to run it on.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use tensorhold::Model;
use tensorhold_onnx_proto::{GraphProto, Message, ModelProto, OperatorSetIdProto, TensorProto};

/// A temporary working folder, which starts with the repository's `digits.onnx`.
///
/// With `KEEP_DESKS` set, it stays behind, to seed the fuzzers.
pub struct Desk(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let is_kept = std::env::var_os("KEEP_DESKS").is_some();
        let desk = Self(
            tempfile::Builder::new().prefix("desk").disable_cleanup(is_kept).tempdir().unwrap(),
        );
        desk.write("digits.onnx", include_bytes!("../models/digits.onnx"));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> Model {
        tensorhold::open(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Writes an ONNX model with these initializers.
    pub fn write_onnx(&self, name: &str, initializer: Vec<TensorProto>) {
        self.write_graph(name, GraphProto { initializer, ..Default::default() });
    }

    pub fn write_graph(&self, name: &str, graph: GraphProto) {
        let opset_import = vec![OperatorSetIdProto { domain: None, version: Some(21) }];
        let model = ModelProto {
            ir_version: Some(10),
            graph: Some(graph),
            opset_import,
            ..Default::default()
        };
        self.write(name, model.encode_to_vec());
    }

    /// The command with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tensorhold"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        Run {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "{arguments}: {}", run.stderr);
        String::from_utf8(run.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(arguments)).unwrap()
    }

    /// Asserts the exit status, and that standard error has each of `parts`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(status), "{arguments}: {}", run.stderr);
        assert_has(&run.stderr, parts);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

/// A tensor of ONNX's type number `data_type`.
pub fn raw(name: &str, data_type: i32, dims: &[i64], bytes: Vec<u8>) -> TensorProto {
    let (name, data_type) = (Some(name.into()), Some(data_type));
    TensorProto {
        name,
        data_type,
        dims: dims.to_vec(),
        raw_data: Some(bytes.into()),
        ..Default::default()
    }
}

pub fn floats(name: &str, dims: &[i64], values: &[f32]) -> TensorProto {
    raw(name, 1, dims, values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

pub fn names(model: &Model) -> Vec<&str> {
    let mut names: Vec<_> = model.tensors().map(|(name, _)| name).collect();
    names.sort();
    names
}

pub fn nemo_fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../nemo/tests/fixtures/{name}.nemo", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
