//! Looking for everything that is wrong with a model.

use std::io;

use tensorhold_analyze::{Statistics, statistics_of_each};
use tensorhold_model::Model;
use tensorhold_tensor::{DType, Error, Progress, ResultExt, Tensor};

/// What [`check`] found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// What is wrong: bytes that cannot be read, wrong checksums, NaNs, and contradictions in the graph.
    pub faults: Vec<Error>,
    /// What is odd but may be meant: infinities, which masks hold, and weights that are all zero.
    pub warnings: Vec<String>,
}

/// Reads every byte of these tensors of a model and of its assets, infers its graph's shapes, and
/// reports every fault. `progress` counts tensor bytes.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// // With these options, a faulty tensor is a finding and no checksum is passed over.
/// let model = tensorhold::OpenOptions::new().keep_going(true).verify_checksums(true).open("models/digits.onnx")?;
/// let tensors: Vec<_> = model.tensors().collect();
/// assert!(tensorhold::check(&model, &tensors, &|_| ()).faults.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(model: &Model, tensors: &[(&str, &Tensor)], progress: Progress<'_>) -> Findings {
    let (file, mut findings) = (model.input().name(), Findings::default());
    findings.warnings.extend_from_slice(model.warnings_without_faults());

    let (strings, numbers): (Vec<_>, Vec<_>) =
        tensors.iter().partition(|(_, tensor)| tensor.dtype() == DType::String);
    let found = statistics_of_each(
        &numbers.iter().map(|&(_, tensor)| tensor).collect::<Vec<_>>(),
        progress,
    );
    for ((name, tensor), statistics) in numbers.into_iter().zip(found) {
        match statistics {
            Ok(statistics) => findings.judge(name, tensor, &statistics),
            Err(fault) => findings.faults.push(fault),
        }
    }
    findings.faults.extend(
        strings
            .into_iter()
            .filter_map(|(_, tensor): (&str, &Tensor)| tensor.write_to(io::sink()).err()),
    );
    for asset in model.assets() {
        findings.faults.extend(
            io::copy(&mut asset.region().reader(), &mut io::sink())
                .in_member(asset.name())
                .in_file(file)
                .err(),
        );
    }

    match model.graph() {
        Ok(graph) => {
            let contradictions = graph.map(tensorhold_shapes::infer);
            let errors = contradictions.iter().flat_map(|inference| inference.errors());
            findings.faults.extend(errors.map(|error| Error::malformed(error).in_file(file)));
        }
        Err(fault) => findings.faults.push(fault),
    }
    findings.faults.extend(model.input().folder().check_unchanged().err());
    findings
}

impl Findings {
    fn judge(
        &mut self,
        name: &str,
        tensor: &Tensor,
        &Statistics { zeros, nans, infs, .. }: &Statistics,
    ) {
        let count = tensor.components().len() as u64;
        if nans > 0 {
            self.faults.push(
                tensor
                    .locate(Error::malformed(format_args!("NaN in {nans} of its {count} values"))),
            );
        }
        if infs > 0 {
            self.warnings
                .push(format!("tensor \"{name}\": infinity in {infs} of its {count} values"));
        }
        // A lone zero or a zero integer is a constant or a counter, not a weight.
        if zeros == count && count > 1 && !tensor.dtype().is_integer() {
            self.warnings.push(format!("tensor \"{name}\": all of its {count} values are zero"));
        }
    }
}
