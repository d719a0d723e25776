//! Picking single fields out of small messages.

use tensorhold_tensor::Result;
use tensorhold_wire::{Field, Span, Wire};

/// The field numbers in each entry of a `map`.
const KEY: u32 = 1;
const VALUE: u32 = 2;

/// The places of all the texts or messages of one field.
pub(crate) fn all(wire: &mut Wire, mut message: Span, number: u32) -> Result<Vec<Span>> {
    let mut spans = Vec::new();
    while let Some(field) = wire.next(&mut message)? {
        if field.number == number {
            spans.push(field.span()?);
        }
    }
    Ok(spans)
}

/// An integer field, unless it is left out.
pub(crate) fn optional_int(wire: &mut Wire, mut message: Span, number: u32) -> Result<Option<i64>> {
    let mut last = None;
    while let Some(field) = wire.next(&mut message)? {
        if field.number == number {
            last = Some(field);
        }
    }
    last.as_ref().map(Field::int).transpose()
}

pub(crate) fn int(wire: &mut Wire, message: Span, number: u32) -> Result<i64> {
    Ok(optional_int(wire, message, number)?.unwrap_or(0))
}

pub(crate) fn text(wire: &mut Wire, message: Span, number: u32) -> Result<String> {
    let span = wire.last(message, number)?;
    Ok(wire.text(span)?.into_owned())
}

/// The places of a map entry's key and value.
pub(crate) fn entry(wire: &mut Wire, mut message: Span) -> Result<(Span, Span)> {
    let (mut key, mut value) = Default::default();
    while let Some(field) = wire.next(&mut message)? {
        match field.number {
            KEY => key = field.span()?,
            VALUE => value = field.span()?,
            _ => {}
        }
    }
    Ok((key, value))
}

/// The keys of a map field with the places of their values, sorted, since writers use any order.
pub(crate) fn map(wire: &mut Wire, message: Span, number: u32) -> Result<Vec<(String, Span)>> {
    let mut entries = Vec::new();
    for span in all(wire, message, number)? {
        let (key, value) = entry(wire, span)?;
        entries.push((wire.text(key)?.into_owned(), value));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// The place of one key's value in a map field; empty if there is none.
pub(crate) fn lookup(wire: &mut Wire, mut message: Span, number: u32, key: &str) -> Result<Span> {
    let mut found = Span::default();
    while let Some(field) = wire.next(&mut message)? {
        if field.number == number {
            let (name, value) = entry(wire, field.span()?)?;
            if wire.bytes(name)? == key.as_bytes() {
                found = value;
            }
        }
    }
    Ok(found)
}
