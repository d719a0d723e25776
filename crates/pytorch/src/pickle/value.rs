//! What a pickle holds. Values point into flat tables, so that cycles and depth cost nothing to
//! build or to drop.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;

/// A run of the pickle's bytes, or of its table of tuple items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One Python value. Two containers are equal only if they are the same container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    None,
    Bool(bool),
    Int(i64),
    /// Little-endian two's complement, too large for `Int`.
    BigInt(Span),
    /// The bits of an `f64`.
    Float(u64),
    /// A `str`. Python 2's may hold any bytes.
    Text(Span),
    Bytes(Span),
    Tuple(Span),
    Global(u32),
    Object(u32),
    /// A reference to something outside the pickle, by a tuple that describes it.
    Persistent(Span),
}

/// The name of a class or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Global<'a> {
    pub module: &'a str,
    pub name: &'a str,
}

/// A list, a dict, a set, or the inert result of a call.
#[derive(Debug)]
pub(crate) struct Object {
    /// What was called; `None` for a list, a dict or a set.
    pub callee: Value,
    pub arguments: Span,
    /// What `__setstate__` would have been given.
    pub state: Value,
    pub items: Vec<Value>,
    pub entries: Vec<(Value, Value)>,
}

/// A loaded pickle.
#[derive(Debug)]
pub(crate) struct Pickle {
    pub root: Value,
    /// The pickle's own bytes, up to its last opcode.
    pub data: Bytes,
    /// The description of each persistent reference, in order.
    pub persistent_ids: Vec<Span>,
    pub(super) objects: Vec<Object>,
    pub(super) tuple_items: Vec<Value>,
    pub(super) globals: Vec<(String, String)>,
}

impl Pickle {
    pub fn tuple(&self, span: Span) -> &[Value] {
        &self.tuple_items[span.range()]
    }

    /// A number below [`identities`](Self::identities) for each value that can hold a tensor or be one.
    pub fn identity(&self, value: Value) -> Option<usize> {
        let after_objects = |span: Span| self.objects.len() + 2 * span.start as usize;
        match value {
            Value::Object(index) => Some(index as usize),
            Value::Tuple(span) if span.start < span.end => Some(after_objects(span)),
            Value::Persistent(span) if span.start < span.end => Some(after_objects(span) + 1),
            _ => None,
        }
    }

    pub fn identities(&self) -> usize {
        self.objects.len() + 2 * self.tuple_items.len()
    }

    pub fn object(&self, value: Value) -> Option<&Object> {
        let Value::Object(index) = value else { return None };
        Some(&self.objects[index as usize])
    }

    pub fn global(&self, value: Value) -> Option<Global<'_>> {
        let Value::Global(index) = value else { return None };
        let (module, name) = &self.globals[index as usize];
        Some(Global { module, name })
    }

    /// The function or class that `value` is a call of, and the arguments.
    pub fn call(&self, value: Value) -> Option<(Global<'_>, &[Value])> {
        let object = self.object(value)?;
        Some((self.global(object.callee)?, self.tuple(object.arguments)))
    }

    /// The undecoded bytes of a `str`.
    pub fn raw_text(&self, value: Value) -> Option<&[u8]> {
        let Value::Text(span) = value else { return None };
        Some(&self.data[span.range()])
    }

    pub fn text(&self, value: Value) -> Option<Cow<'_, str>> {
        self.raw_text(value).map(String::from_utf8_lossy)
    }

    /// The contents of a `bytes` or a `bytearray`, however the protocol spells it.
    pub fn bytes(&self, value: Value) -> Option<Bytes> {
        let value = match self.call(value) {
            Some((Global { name: "bytes" | "bytearray", .. }, [])) => return Some(Bytes::new()),
            Some((Global { name: "bytearray", .. }, &[contents])) => contents,
            _ => value,
        };
        if let Value::Bytes(span) | Value::Text(span) = value {
            return Some(self.data.slice(span.range()));
        }
        let (Global { module: "_codecs", name: "encode" }, &[latin1, _]) = self.call(value)? else {
            return None;
        };
        self.text(latin1)?.chars().map(|letter| u8::try_from(letter).ok()).collect()
    }

    /// The items of a tuple, a list or a `torch.Size`.
    pub fn sequence(&self, value: Value) -> Option<&[Value]> {
        let value = match self.call(value) {
            Some((Global { module: "torch", name: "Size" }, &[lengths])) => lengths,
            _ => value,
        };
        match value {
            Value::Tuple(span) => Some(self.tuple(span)),
            _ => self.object(value).filter(|list| list.callee == Value::None).map(|l| &l.items[..]),
        }
    }

    /// A shape, or strides: a sequence of integers that are not negative.
    pub fn counts(&self, value: Value) -> Option<Vec<usize>> {
        // One more than a tensor may have, so that the refusal can name its cause.
        const MOST: usize = tensorhold_tensor::MAX_RANK + 1;
        self.sequence(value)?.iter().take(MOST).map(|item| item.count()).collect()
    }

    /// A dict's entries. Anything else has none.
    pub fn entries(&self, value: Value) -> &[(Value, Value)] {
        self.object(value).map_or(&[], |object| &object.entries)
    }

    /// An attribute of an object with a handful of them. Looking no further than the first few
    /// keeps a look-up cheap, whatever the file holds.
    pub fn attribute(&self, object: Value, name: &str) -> Option<Value> {
        self.entry(self.object(object)?.state, name)
    }

    /// As [`attribute`](Self::attribute), for a small dict.
    pub fn entry(&self, dict: Value, name: &str) -> Option<Value> {
        let mut entries = self.entries(dict).iter().take(64);
        entries.find(|&&(key, _)| self.is_text(key, name)).map(|&(_, value)| value)
    }

    pub fn is_text(&self, value: Value, text: &str) -> bool {
        self.raw_text(value) == Some(text.as_bytes())
    }
}

impl Value {
    /// An integer that is not negative.
    pub fn count<T: TryFrom<u64>>(self) -> Option<T> {
        let Value::Int(number) = self else { return None };
        u64::try_from(number).ok()?.try_into().ok()
    }

    pub fn is_container(self) -> bool {
        matches!(self, Value::Tuple(_) | Value::Object(_))
    }
}
