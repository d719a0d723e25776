//! The files that come with a model's weights.

use tensorhold_tensor::{Bytes, Region, Result, ResultExt};

/// A file that comes with the weights, such as a config or a tokenizer.
///
/// ```
/// use tensorhold_model::Asset;
///
/// let asset = Asset::new("3f2a_vocab.txt", b"a\nb\n".to_vec().into())
///     .with_key("tokenizer.vocab_path")
///     .with_plain_name("vocab.txt");
/// assert_eq!(asset.plain_name(), "vocab.txt");
/// assert_eq!(asset.to_bytes()?, "a\nb\n");
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Asset {
    name: String,
    plain_name: Option<String>,
    keys: Vec<String>,
    region: Region,
}

impl Asset {
    /// An asset at this path in the archive or folder.
    pub fn new(name: impl Into<String>, region: Region) -> Self {
        Self { name: name.into(), plain_name: None, keys: Vec::new(), region }
    }

    /// Adds a config key that refers to it, by which [`Model::asset`](crate::Model::asset) finds it too.
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.keys.push(key.into());
        self
    }

    /// Sets the name that it had before the archive gave it another.
    pub fn with_plain_name(mut self, name: impl Into<String>) -> Self {
        self.plain_name = Some(name.into());
        self
    }

    /// Its path in the archive or folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name to save it under. It comes from the file, so it is not yet safe as a path.
    pub fn plain_name(&self) -> &str {
        self.plain_name.as_deref().unwrap_or(&self.name)
    }

    /// The config keys that refer to it.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Where its bytes are.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Its bytes.
    pub fn to_bytes(&self) -> Result<Bytes> {
        self.region.to_bytes().in_member(&self.name)
    }
}
