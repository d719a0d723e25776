//! What a conversion is asked to do.

use std::path::Path;
use std::sync::Arc;

use regex_lite::Regex;
use tensorhold_model::Model;
use tensorhold_tensor::{DType, Error, Overflow, Result, ResultExt};

use super::plan::{Kind, Plan};

pub(super) type NameTest = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// How to [`convert`](crate::convert) a model.
///
/// Names change in this order: restored, cut to the root, renamed. [`only`](Self::only) and
/// [`exclude`](Self::exclude) are asked about both the stored name and the one before renaming.
///
/// ```
/// use tensorhold::ConvertOptions;
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let model = tensorhold::open("models/digits.onnx")?;
/// let plan = ConvertOptions::new().root("head").rename("^", "fc.")?.plan(&model, "head.npz")?;
/// assert_eq!(plan.tensors().map(|(name, _)| name).collect::<Vec<_>>(), ["fc.weight", "fc.bias"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ConvertOptions {
    pub(super) dtype: Option<DType>,
    pub(super) overflow: Overflow,
    pub(super) only: Option<NameTest>,
    pub(super) exclude: Option<NameTest>,
    pub(super) root: Option<String>,
    pub(super) renames: Vec<(Regex, String)>,
    pub(super) restore_names: bool,
    pub(super) max_shard_size: Option<u64>,
    pub(super) force: bool,
}

impl ConvertOptions {
    /// Every tensor as it is, and no file replaced.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts float and quantized tensors to `f16`, `bf16`, `f32` or `f64`, and leaves the others alone.
    /// A finite value that would become infinite is an error.
    pub fn dtype(mut self, dtype: DType) -> Self {
        self.dtype = Some(dtype);
        self
    }

    /// Whether to clamp a value that is too large for the new type, in place of failing.
    pub fn saturate(mut self, on: bool) -> Self {
        self.overflow = if on { Overflow::Saturate } else { Overflow::Refuse };
        self
    }

    /// Writes only the tensors whose names pass the test.
    pub fn only(mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.only = Some(Arc::new(test));
        self
    }

    /// Leaves out the tensors whose names pass the test.
    pub fn exclude(mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.exclude = Some(Arc::new(test));
        self
    }

    /// Writes only the tensors under a prefix, such as `state_dict`, and drops it from their names.
    pub fn root(mut self, prefix: impl Into<String>) -> Self {
        self.root = Some(prefix.into());
        self
    }

    /// Replaces each match of a regular expression in each name; `${1}` is its first group,
    /// and a group that it lacks is an error.
    /// Renames apply in order, and two tensors that end up with one name are an error.
    pub fn rename(mut self, pattern: &str, replacement: impl Into<String>) -> Result<Self> {
        let invalid = |error| {
            Error::invalid_request(format_args!(
                "the pattern {pattern} is not a regular expression: {error}"
            ))
        };
        let (pattern, replacement) = (Regex::new(pattern).map_err(invalid)?, replacement.into());
        check_groups(&pattern, &replacement)?;
        self.renames.push((pattern, replacement));
        Ok(self)
    }

    /// Whether to turn an ONNX export of PyTorch's back into its checkpoint.
    ///
    /// Only initializers are written. A linear layer's weight gets back its name and its layout
    /// where the graph proves them; any other keeps what it has.
    pub fn restore_names(mut self, on: bool) -> Self {
        self.restore_names = on;
        self
    }

    /// Splits a folder's weights into shards of at most this many bytes of tensors, with an index.
    /// A larger tensor gets a shard of its own.
    pub fn max_shard_size(mut self, bytes: u64) -> Self {
        self.max_shard_size = Some(bytes);
        self
    }

    /// Whether to replace output that exists. In a folder, other files are left as they are.
    pub fn force(mut self, on: bool) -> Self {
        self.force = on;
        self
    }

    /// Fails unless the output's name says what to write there. This needs no model.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        Kind::of(out, self).map(drop).in_file(out.display())
    }

    /// Works out and checks what would be written. No tensor is read and nothing is written.
    pub fn plan<'m>(&self, model: &'m Model, out: impl AsRef<Path>) -> Result<Plan<'m>> {
        Plan::new(model, out.as_ref(), self)
    }
}

/// A group that the pattern lacks, such as the `1_x` of `$1_x`, would be replaced by nothing.
fn check_groups(pattern: &Regex, replacement: &str) -> Result<()> {
    let references = Regex::new(r"\$\$|\$\{([^}]*)\}|\$(\w+)|\\\d").expect("the pattern is valid");
    let exists = |group: &str| match group.parse::<usize>() {
        Ok(number) => number < pattern.captures_len(),
        Err(_) => pattern.capture_names().flatten().any(|name| name == group),
    };
    for found in references.captures_iter(replacement) {
        let group = found.get(1).or(found.get(2));
        if &found[0] != "$$" && !group.is_some_and(|group| exists(group.as_str())) {
            return Err(Error::invalid_request(format_args!(
                "{} is no group of the pattern {pattern}; a group is written as ${{1}}",
                &found[0]
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_names_only_the_groups_of_its_pattern() {
        let is_accepted = |new| ConvertOptions::new().rename(r"(a)(?<n>\d)", new).is_ok();
        assert_eq!(["$1.x", "${2}_x", "$n", "$$3", "$0", ""].map(is_accepted), [true; 6]);
        assert_eq!(["$1_x", "${3}", "$m", r"\1"].map(is_accepted), [false; 4]);
    }
}
