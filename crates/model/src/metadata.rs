//! The plain values that a file holds beside its tensors.

use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

/// Values by name, in the file's order.
pub type Metadata = IndexMap<String, MetaValue>;

/// One value of a model's metadata. It serializes as the plain JSON value.
///
/// ```
/// use tensorhold_model::MetaValue;
///
/// assert_eq!(MetaValue::from(17_u32).as_i64(), Some(17));
/// assert_eq!(MetaValue::from("llama").as_str(), Some("llama"));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum MetaValue {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer, signed or not.
    Int(i128),
    /// A floating-point number.
    Float(f64),
    /// Text. Bytes that were not UTF-8 are U+FFFD.
    Text(String),
    /// Values in order.
    List(MetaList),
    /// Values by name.
    Map(Box<Metadata>),
}

impl MetaValue {
    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The integer, if it is one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(value) = *self { value.try_into().ok() } else { None }
    }

    /// The number, if it is one.
    ///
    /// ```
    /// assert_eq!(tensorhold_model::MetaValue::Int(3).as_f64(), Some(3.0));
    /// ```
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value),
            Self::Int(value) => Some(value as f64),
            _ => None,
        }
    }

    /// The items, if it is a list.
    ///
    /// ```
    /// use tensorhold_model::{MetaList, MetaValue};
    ///
    /// let tokens = MetaValue::List(MetaList::lazy(1, || vec!["a".into()]));
    /// assert_eq!(tokens.as_list().and_then(|items| items[0].as_str()), Some("a"));
    /// ```
    pub fn as_list(&self) -> Option<&[MetaValue]> {
        if let Self::List(list) = self { Some(list.items()) } else { None }
    }

    /// The entries, if it is a map.
    pub fn as_map(&self) -> Option<&Metadata> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }
}

macro_rules! from {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for MetaValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

from! {
    Bool: bool;
    Int: u8, i8, u16, i16, u32, i32, u64, i64;
    Float: f32, f64;
    Text: String, &str;
    List: Vec<MetaValue>;
    Map: Metadata;
}

/// A list whose items may be decoded only when they are asked for, as a vocabulary's are.
///
/// ```
/// use tensorhold_model::MetaList;
///
/// let list = MetaList::lazy(2, || vec!["a".into(), "b".into()]);
/// assert_eq!(list.len(), 2);
/// assert_eq!(list.items()[1].as_str(), Some("b"));
/// ```
#[derive(Clone)]
pub struct MetaList(Arc<Items>);

struct Items {
    len: usize,
    decoded: OnceLock<Vec<MetaValue>>,
    decode: Box<dyn Fn() -> Vec<MetaValue> + Send + Sync>,
}

impl MetaList {
    /// A list of `len` items that `decode` gives on first use.
    pub fn lazy(len: usize, decode: impl Fn() -> Vec<MetaValue> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Items { len, decoded: OnceLock::new(), decode: Box::new(decode) }))
    }

    /// The number of items. This decodes nothing.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items.
    pub fn items(&self) -> &[MetaValue] {
        self.0.decoded.get_or_init(&self.0.decode)
    }
}

impl From<Vec<MetaValue>> for MetaList {
    fn from(items: Vec<MetaValue>) -> Self {
        Self(Arc::new(Items {
            len: items.len(),
            decoded: items.into(),
            decode: Box::new(Vec::new),
        }))
    }
}

impl PartialEq for MetaList {
    fn eq(&self, other: &Self) -> bool {
        self.items() == other.items()
    }
}

impl fmt::Debug for MetaList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items().fmt(f)
    }
}

impl Serialize for MetaList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A list that is only passed on is not kept.
        match self.0.decoded.get() {
            Some(items) => items.serialize(serializer),
            None => (self.0.decode)().serialize(serializer),
        }
    }
}
