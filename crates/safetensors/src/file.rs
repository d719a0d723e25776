//! One safetensors file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use smallvec::SmallVec;
use tensorhold_tensor::{
    DType, Error, Limits, Placeholder, Region, Result, Tensor, check_disjoint,
};

use crate::header::{METADATA_KEY, TYPES};

pub(crate) type Texts = BTreeMap<String, String>;

/// Gives each tensor of the file to `visit`, and returns its metadata.
pub(crate) fn read(
    file: &Region,
    limits: &Limits,
    mut visit: impl FnMut(&str, Result<Tensor>) -> Result<()>,
) -> Result<Texts> {
    let json_len = u64::from_le_bytes(
        file.read_array(0).or_else(|error| Placeholder::refuse(file).and(Err(error)))?,
    );
    let json =
        file.slice(8, json_len).or_else(|error| Placeholder::refuse(file).and(Err(error)))?;
    limits.check_header("a header", json_len)?;
    let (json, data) = (json.to_bytes()?, file.slice(8 + json_len, file.len() - 8 - json_len)?);
    let header: Header<'_> =
        serde_json::from_str(str::from_utf8(&json).map_err(invalid)?).map_err(invalid)?;

    check_disjoint(
        header
            .entries
            .iter()
            .map(|(name, entry)| (&*name.0, entry.data_offsets[0]..entry.data_offsets[1])),
    )?;
    let mut used = 0_u64;
    for (name, entry) in &header.entries {
        visit(&name.0, entry.tensor(&data))?;
        used = used.saturating_add(entry.data_offsets[1].saturating_sub(entry.data_offsets[0]));
    }
    if used < data.len() {
        return Err(Error::malformed(format_args!(
            "{} bytes of the data belong to no tensor",
            data.len() - used
        )));
    }
    Ok(header.metadata)
}

fn invalid(cause: impl fmt::Display) -> Error {
    Error::malformed(format_args!("the header is not valid: {cause}"))
}

#[derive(Default)]
struct Header<'a> {
    entries: Vec<(Text<'a>, Entry<'a>)>,
    metadata: Texts,
}

/// A string that is borrowed from the header unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    dtype: Text<'a>,
    shape: SmallVec<usize, 4>,
    data_offsets: [u64; 2],
}

impl Entry<'_> {
    fn tensor(&self, data: &Region) -> Result<Tensor> {
        let [start, end] = self.data_offsets;
        let len = end.checked_sub(start).ok_or_else(|| {
            Error::malformed(format_args!("the offsets {start}..{end} run backwards"))
        })?;
        let bytes = data.slice(start, len)?;
        match TYPES.iter().find(|(name, _)| *name == self.dtype.0) {
            Some(&(_, dtype)) => Tensor::dense(dtype, &self.shape, bytes),
            None => {
                let cause =
                    Error::unsupported(format_args!("the type {} is unknown", self.dtype.0));
                Ok(Tensor::unreadable(DType::Unknown, &self.shape, cause))
            }
        }
    }
}

/// By hand, since one key is special, and a map would lose the order and any name that occurs twice.
impl<'de> Deserialize<'de> for Header<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Header::default())
    }
}

impl<'de> Visitor<'de> for Header<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of tensors")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<Text<'de>>()? {
            if name.0 == METADATA_KEY {
                self.metadata.extend(map.next_value::<Option<Texts>>()?.unwrap_or_default());
            } else {
                let in_tensor = |error| {
                    serde::de::Error::custom(format_args!("tensor \"{}\": {error}", name.0))
                };
                let entry = map.next_value().map_err(in_tensor)?;
                self.entries.push((name, entry));
            }
        }
        Ok(self)
    }
}
