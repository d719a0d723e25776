//! Turns the schemas in `proto/` into checked-in Rust code, without `protoc`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use prost_build::Module;
use prost_types::FileDescriptorSet;

use crate::generated::Files;
use crate::{field_names, field_numbers};

/// A schema and the files made from it.
struct Schema {
    /// The file's name in `proto/`.
    file: &'static str,
    /// Each generated file's path from the workspace root, and what it holds.
    outputs: &'static [(&'static str, Output)],
}

enum Output {
    /// prost's structs. The listed `bytes` fields become `Bytes` in place of `Vec<u8>`.
    Bindings { shared_bytes: &'static [&'static str] },
    /// A constant for each field's number.
    FieldNumbers,
    /// Tables from the names of fields and enum values to their numbers.
    FieldNames,
}

const SCHEMAS: &[Schema] = &[
    Schema {
        file: "onnx.proto",
        outputs: &[
            (
                "crates/onnx-proto/src/generated/bindings.rs",
                Output::Bindings { shared_bytes: &[".onnx.TensorProto.raw_data"] },
            ),
            ("crates/onnx-proto/src/generated/fields.rs", Output::FieldNumbers),
        ],
    },
    Schema {
        file: "tensorflow.proto",
        outputs: &[
            ("crates/tensorflow/src/generated/fields.rs", Output::FieldNumbers),
            ("crates/tensorflow/src/generated/names.rs", Output::FieldNames),
        ],
    },
];

pub fn generate(root: &Path) -> Result<Files> {
    let mut files = Files::new();
    for Schema { file, outputs } in SCHEMAS {
        let descriptor = protox::compile([file], [root.join("proto")])
            .with_context(|| format!("cannot compile proto/{file}"))?;
        for (name, output) in *outputs {
            let code = match output {
                Output::Bindings { shared_bytes } => bindings(&descriptor, shared_bytes)?,
                Output::FieldNumbers => field_numbers::generate(&descriptor),
                Output::FieldNames => field_names::generate(&descriptor),
            };
            let text = format!(
                "// @generated from proto/{file} by `cargo xtask regen-proto`. Do not edit.\n{code}"
            );
            files.push((name.to_string(), text));
        }
    }
    Ok(files)
}

fn bindings(descriptor: &FileDescriptorSet, shared_bytes: &[&str]) -> Result<String> {
    let requests = descriptor
        .file
        .iter()
        .map(|file| (Module::from_protobuf_package_name(file.package()), file.clone()))
        .collect();
    let modules = prost_build::Config::new().bytes(shared_bytes).generate(requests)?;
    ensure!(modules.len() == 1, "a schema must declare exactly one package");
    Ok(modules.into_values().collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::generated::{check, write};

    #[test]
    fn deleted_files_come_back_and_stale_ones_fail_the_check() -> Result<()> {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let scratch = tempfile::tempdir()?;
        let root = scratch.path();
        fs::create_dir(root.join("proto"))?;
        for Schema { file, .. } in SCHEMAS {
            fs::copy(workspace.join("proto").join(file), root.join("proto").join(file))?;
        }
        let files = generate(root)?;
        assert!(check(root, &files).is_err());

        write(root, &files)?;
        check(root, &files)?;
        for (name, _) in SCHEMAS.iter().flat_map(|schema| schema.outputs) {
            let fresh = fs::read_to_string(root.join(name))?;
            let checked_in = fs::read_to_string(workspace.join(name))?;
            assert!(fresh.lines().eq(checked_in.lines()), "{name} is stale");

            fs::write(root.join(name), fresh + "// edited\n")?;
            assert!(check(root, &files).unwrap_err().to_string().contains(name));
        }
        Ok(())
    }
}
