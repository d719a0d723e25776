//! Writing a model in another format.

mod assets;
mod options;
mod plan;
mod shards;
mod tensors;

use std::path::Path;

pub use options::ConvertOptions;
pub use plan::{Plan, PlannedFile};
use tensorhold_model::Model;
use tensorhold_tensor::Result;

/// Writes a model as `OUT.safetensors`, as `OUT.npz`, or as a folder `OUT/` with its assets.
///
/// The output appears whole or not at all, and the same input gives the same bytes. The plan that
/// comes back says what was written. For a dry run or a progress bar, use [`ConvertOptions::plan`].
///
/// ```
/// use tensorhold::{ConvertOptions, DType};
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let folder = tempfile::tempdir()?;
/// let options = ConvertOptions::new().dtype(DType::F16).only(|name| name.starts_with("head."));
/// let written = tensorhold::convert(&model, folder.path().join("head.safetensors"), &options)?;
/// assert!(written.tensors().all(|(_, tensor)| tensor.dtype() == DType::F16));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn convert<'m>(
    model: &'m Model,
    out: impl AsRef<Path>,
    options: &ConvertOptions,
) -> Result<Plan<'m>> {
    let plan = options.plan(model, out)?;
    plan.write(&|_| ())?;
    Ok(plan)
}
