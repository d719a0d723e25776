//! A pickle as a tree of named children: the view that names both tensors and plain values.

use std::fmt::Write;

use tensorhold_tensor::Result;

use crate::budget::Budget;
use crate::pickle::{Global, Pickle, Value};
use crate::rebuild;

/// What a child adds to its parent's dotted path.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    /// Nothing: the child is only a wrapper around its parent's contents.
    None,
    Index(usize),
    /// A dict's key or an attribute's name, and its position among the others.
    Name(Value, usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Child {
    pub key: Key,
    pub value: Value,
    /// Not a weight by its place: a module's plain attribute, say. These mostly lead back to
    /// tensors that have a better name.
    pub incidental: bool,
}

impl Child {
    fn new(key: Key, value: Value) -> Child {
        Child { key, value, incidental: false }
    }

    fn incidental(key: Key, value: Value) -> Child {
        Child { key, value, incidental: true }
    }
}

/// The attributes in which a `torch.nn.Module` keeps what its state dict holds.
const MODULE_TABLES: [&str; 3] = ["_parameters", "_buffers", "_modules"];

/// Everything directly inside `parent`.
pub(crate) fn children(pickle: &Pickle, parent: Value, budget: &Budget) -> Result<Vec<Child>> {
    if rebuild::is_tensor(pickle, parent) {
        let attributes = rebuild::attributes(pickle, parent);
        return Ok(Vec::from_iter(attributes.map(|state| Child::incidental(Key::None, state))));
    }
    let children = contents(pickle, parent);
    let attributes = pickle.object(parent).map_or(0, |object| pickle.entries(object.state).len());
    budget.charge(size_of_val(&children[..]) + attributes)?;
    Ok(children)
}

fn contents(pickle: &Pickle, parent: Value) -> Vec<Child> {
    if let Some(items) = rebuild::object_array_items(pickle, parent) {
        return vec![Child::new(Key::None, items)];
    }
    let numbered = |items: &[Value]| -> Vec<Child> {
        items.iter().enumerate().map(|(at, &item)| Child::new(Key::Index(at), item)).collect()
    };
    let Some(object) = pickle.object(parent) else {
        return numbered(pickle.sequence(parent).unwrap_or_default());
    };

    let mut children = match (pickle.call(parent), pickle.tuple(object.arguments)) {
        // These wrap their first argument: `deque([…])`, and TorchScript's typed containers.
        (Some((Global { module: "torch.jit._pickle" | "collections", .. }, _)), &[inner, ..]) => {
            vec![Child::new(Key::None, inner)]
        }
        (_, &[inner]) if pickle.object(inner).is_some_and(|only| only.callee == Value::None) => {
            vec![Child::new(Key::None, inner)]
        }
        (_, arguments) => numbered(arguments),
    };
    if object.callee.is_container() {
        children.push(Child::incidental(Key::None, object.callee));
    }
    children.extend(numbered(&object.items));
    for (at, &(key, value)) in object.entries.iter().enumerate() {
        children.push(Child::new(Key::Name(key, at), value));
        if key.is_container() {
            children.push(Child::incidental(Key::Index(at), key));
        }
    }
    children.extend(attributes(pickle, object.state));
    children
}

/// The children that an object has through its state.
fn attributes(pickle: &Pickle, state: Value) -> Vec<Child> {
    let is_dict = |value| !pickle.entries(value).is_empty();
    if let Some(&[dict, slots]) = pickle.sequence(state)
        && (dict == Value::None || is_dict(dict))
        && is_dict(slots)
    {
        let parts = [dict, slots].into_iter().filter(|&part| part != Value::None);
        return parts.map(|part| Child::new(Key::None, part)).collect();
    }

    let entries = pickle.entries(state);
    let is_table = |key| MODULE_TABLES.iter().any(|table| pickle.is_text(key, table));
    if entries.iter().filter(|&&(key, _)| is_table(key)).count() != MODULE_TABLES.len() {
        return Vec::from_iter((state != Value::None).then_some(Child::new(Key::None, state)));
    }
    let module_child = |(at, &(key, value))| match is_table(key) {
        true => Child::new(Key::None, value),
        false => Child::incidental(Key::Name(key, at), value),
    };
    entries.iter().enumerate().map(module_child).collect()
}

/// Adds `key` to a dotted path.
pub(crate) fn extend_path(pickle: &Pickle, path: &mut String, key: Key) {
    if !path.is_empty() && !matches!(key, Key::None) {
        path.push('.');
    }
    match key {
        Key::None => {}
        Key::Index(at) => path.push_str(&at.to_string()),
        Key::Name(name, at) => match pickle.text(name) {
            Some(text) => path.push_str(&text),
            None => path.push_str(&key_text(pickle, name).unwrap_or_else(|| at.to_string())),
        },
    }
}

/// Python's `str` of a key that is a scalar or a short tuple of scalars.
fn key_text(pickle: &Pickle, key: Value) -> Option<String> {
    let Value::Tuple(span) = key else { return scalar_repr(pickle, key) };
    let items = Some(pickle.tuple(span)).filter(|items| items.len() <= 16)?;
    let mut text = String::from("(");
    for (at, &item) in items.iter().enumerate() {
        write!(text, "{}{}", if at > 0 { ", " } else { "" }, scalar_repr(pickle, item)?).ok()?;
    }
    Some(text + if items.len() == 1 { ",)" } else { ")" })
}

/// Python's `repr` of a value that holds no others.
pub(crate) fn scalar_repr(pickle: &Pickle, value: Value) -> Option<String> {
    Some(match value {
        Value::None => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Int(number) => number.to_string(),
        Value::Float(bits) => format!("{:?}", f64::from_bits(bits)),
        Value::Text(_) => format!("'{}'", pickle.text(value)?),
        Value::Global(_) => pickle.global(value).map(|g| format!("{}.{}", g.module, g.name))?,
        _ => return None,
    })
}
