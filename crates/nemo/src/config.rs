//! The model's YAML config.

use serde::de::DeserializeOwned;
use serde_json::Value;
use tensorhold_model::Model;
use tensorhold_tensor::{Limits, Region, Result};

use crate::yaml;

/// A NeMo model's config, as text and parsed.
///
/// OmegaConf's `???` and `${…}` stay plain strings.
///
/// ```
/// use tensorhold_nemo::Config;
///
/// #[derive(serde::Deserialize)]
/// struct Settings {
///     sample_rate: u32,
///     labels: Vec<String>,
/// }
///
/// let config = Config::parse("sample_rate: 16000\nlabels: [yes, no]\nencoder: {d_model: 512}")?;
/// assert_eq!(config.get("encoder.d_model").unwrap(), 512);
///
/// let settings: Settings = config.deserialize()?;
/// assert_eq!((settings.sample_rate, &*settings.labels[1]), (16_000, "no"));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    text: String,
    value: Value,
}

impl Config {
    /// The config of a model that [`read`](crate::read) opened, unless it has none that can be parsed.
    pub fn of(model: &Model) -> Option<&Self> {
        model.details()
    }

    /// Parses a config's text.
    pub fn parse(text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        Ok(Self { value: yaml::to_value(&text)?, text })
    }

    pub(crate) fn read(file: &Region, limits: &Limits) -> Result<Self> {
        limits.check_header("the config", file.len())?;
        Self::parse(String::from_utf8_lossy(&file.to_bytes()?))
    }

    /// The YAML, as it is stored.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The whole config. What JSON lacks is a string: `.inf`, `.nan`, an integer past 64 bits.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The whole config as the caller's own type.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        yaml::deserialize(&self.text)
    }

    /// The value at a dotted path, such as `encoder.d_model` or `labels.0`. Where a `model` key
    /// wraps the config, the path may leave it out.
    pub fn get(&self, path: &str) -> Option<&Value> {
        [self.model(), &self.value].into_iter().find_map(|root| {
            path.split('.').try_fold(root, |parent, key| {
                parent.get(key).or_else(|| parent.get(key.parse::<usize>().ok()?))
            })
        })
    }

    /// The model's Python class, with its module.
    pub fn class(&self) -> Option<&str> {
        ["target", "_target_"].into_iter().find_map(|key| self.get(key)?.as_str())
    }

    /// The audio's samples per second.
    pub fn sample_rate(&self) -> Option<u64> {
        let keys = ["sample_rate", "preprocessor.sample_rate", "preprocessor.params.sample_rate"];
        keys.into_iter().find_map(|key| self.get(key)?.as_u64())
    }

    /// The part that describes the model.
    pub(crate) fn model(&self) -> &Value {
        let is_unwrapped = self.value.get("target").or(self.value.get("_target_")).is_some();
        self.value
            .get("model")
            .filter(|inner| inner.is_object() && !is_unwrapped)
            .unwrap_or(&self.value)
    }
}
