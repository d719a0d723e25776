//! YAML as OmegaConf and PyYAML write it.

use std::fmt;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use tensorhold_tensor::{Error, Result};

/// The text as any serde type.
pub(crate) fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T> {
    parse(text, NonFiniteFloatPolicy::PassThrough)
}

/// The text as a JSON value, with strings for the numbers that JSON lacks.
pub(crate) fn to_value(text: &str) -> Result<Value> {
    parse(text, NonFiniteFloatPolicy::AsString).map(|Lenient(value)| value)
}

fn parse<T: DeserializeOwned>(text: &str, non_finite: NonFiniteFloatPolicy) -> Result<T> {
    let options = serde_saphyr::options! {
        // A vocabulary has tokens such as `y`, `08` and `0XF`, which PyYAML does not quote.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        lowercase_radix_prefixes_only: true,
        non_finite_float_policy: non_finite,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        // PyYAML writes an alias for each repeat of one list. What aliases expand to has its own limit.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(Error::malformed)
}

/// `Value` itself refuses integers past 64 bits, and a Hugging Face tokenizer's
/// `model_max_length` is often 10³⁰.
struct Lenient(Value);

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LenientVisitor).map(Self)
    }
}

struct LenientVisitor;

macro_rules! visit {
    ($($method:ident($value:ident: $type:ty) => $result:expr,)*) => {$(
        fn $method<E>(self, $value: $type) -> Result<Value, E> {
            Ok($result.into())
        }
    )*};
}

impl<'de> Visitor<'de> for LenientVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    visit! {
        visit_bool(truth: bool) => truth,
        visit_i64(number: i64) => number,
        visit_u64(number: u64) => number,
        visit_f64(number: f64) => number,
        visit_i128(number: i128) => number.to_string(),
        visit_u128(number: u128) => number.to_string(),
        visit_str(text: &str) => text,
        visit_bytes(bytes: &[u8]) => String::from_utf8_lossy(bytes),
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| item.map(|Lenient(value)| value)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<Option<String>, _>().transpose());
        let text = |key: Option<String>| key.unwrap_or_else(|| "null".into());
        entries.map(|entry| entry.map(|(key, Lenient(value))| (text(key), value))).collect()
    }
}
