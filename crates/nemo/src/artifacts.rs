//! The files beside the weights, and the config keys that refer to them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;
use tensorhold_model::{Asset, ModelBuilder};
use tensorhold_tensor::Region;

use crate::Config;

/// Far more than any config's keys for its files take.
const MOST_KEY_BYTES: usize = 1 << 20;

/// Adds `files` as assets. Their paths are those in the archive, where the model's own start with `root`.
pub(crate) fn add(
    files: Vec<(String, Region)>,
    root: &str,
    config: Option<&Config>,
    model: &mut ModelBuilder,
) {
    let inner = |path: &str| path.strip_prefix(root).unwrap_or(path).to_owned();
    let keys = files.iter().map(|(path, _)| (inner(path), Vec::new())).collect();
    let mut references = References { keys, absent: Vec::new(), bytes: 0 };
    if let Some(config) = config {
        references.visit(config.model(), &mut String::new());
    }
    for (key, name) in references.absent {
        model.warn(format_args!("the config's {key} refers to \"{name}\", which is missing"));
    }
    for (path, bytes) in files {
        let name = inner(&path);
        let asset = Asset::new(path, bytes).with_plain_name(without_hash(&name));
        model.asset(
            references.keys.remove(&name).into_iter().flatten().fold(asset, Asset::with_key),
        );
    }
}

/// NeMo puts 32 hex digits and `_` in front of an artifact's name, and again on each new save.
fn without_hash(mut name: &str) -> &str {
    while let Some((hash, rest)) = name.split_once('_')
        && hash.len() == 32
        && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
        && !rest.is_empty()
    {
        name = rest;
    }
    name
}

struct References {
    /// For each file, the keys that refer to it.
    keys: BTreeMap<String, Vec<String>>,
    absent: Vec<(String, String)>,
    bytes: usize,
}

impl References {
    /// The YAML parser has limited the depth.
    fn visit(&mut self, value: &Value, path: &mut String) {
        let mut descend = |key: &dyn std::fmt::Display, child| {
            let len = path.len();
            write!(path, "{}{key}", if len > 0 { "." } else { "" })
                .expect("a string takes any text");
            self.visit(child, path);
            path.truncate(len);
        };
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, child)| descend(key, child)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| descend(&index, item))
            }
            Value::String(text) if self.bytes < MOST_KEY_BYTES => self.note(path, text),
            _ => {}
        }
    }

    fn note(&mut self, key: &str, text: &str) {
        let registered = text.strip_prefix("nemo:");
        // Old configs have the path on the trainer's machine, and the archive has its last part.
        let last_part = text
            .rsplit(['/', '\\'])
            .next()
            .filter(|name| name.contains('.') || name.len() < text.len());
        match registered.or(last_part).and_then(|name| self.keys.get_mut(name)) {
            Some(keys) => keys.push(key.to_owned()),
            None => match registered {
                Some(name) => self.absent.push((key.to_owned(), name.to_owned())),
                None => return,
            },
        }
        self.bytes += key.len();
    }
}
