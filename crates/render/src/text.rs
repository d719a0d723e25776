//! Text from a file as it is shown.

use std::fmt::{self, Display};

use tensorhold_model::Attribute;
use tensorhold_tensor::{Tensor, printable};

/// The most characters in a line of a box, and in a line of a tooltip.
pub(crate) const LINE: usize = 48;
pub(crate) const DETAIL: usize = 200;
const MOST_LISTED: usize = 16;

/// At most about `most` characters, with `…` in place of the middle, and none that XML or a
/// terminal would refuse or act on.
pub(crate) fn shown(text: &str, most: usize) -> String {
    if text.len() <= most && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let offsets = || text.char_indices().map(|(offset, _)| offset);
    let short =
        match (offsets().nth(most), offsets().nth(most / 2), offsets().nth_back(most / 2 - 2)) {
            (Some(_), Some(head), Some(tail)) => &format!("{}…{}", &text[..head], &text[tail..]),
            _ => text,
        };
    printable(short).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// `1 operator`, `12.3K parameters`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")];
    match units.iter().find(|(size, _)| count >= 10_000 && count as f64 >= *size * 0.99995) {
        Some((size, unit)) => format!("{:.1}{unit} {noun}s", count as f64 / size),
        None => format!("{count} {noun}{}", if count == 1 { "" } else { "s" }),
    }
}

/// The name with `*` for each run of digits, so that `layer.0` and `layer.11` are alike.
pub(crate) fn without_numbers(name: &str) -> String {
    let mut plain = String::new();
    for letter in name.chars() {
        match letter {
            '0'..='9' if plain.ends_with('*') => {}
            '0'..='9' => plain.push('*'),
            _ => plain.push(letter),
        }
    }
    plain
}

pub(crate) fn tensor_type(tensor: &Tensor) -> String {
    format!("{}{:?}", tensor.dtype(), tensor.shape())
}

pub(crate) fn attribute(value: &Attribute) -> String {
    fn list(items: impl ExactSizeIterator<Item: Display>) -> String {
        let more = if items.len() > MOST_LISTED { ", …" } else { "" };
        let items: Vec<_> = items.take(MOST_LISTED).map(|item| item.to_string()).collect();
        format!("[{}{more}]", items.join(", "))
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).into_owned();
    match value {
        Attribute::Int(number) => number.to_string(),
        Attribute::Float(number) => format!("{number:?}"),
        Attribute::Bytes(bytes) => text(bytes),
        Attribute::Tensor(tensor) => tensor_type(tensor),
        Attribute::Type(declared) => declared.to_string(),
        Attribute::Ints(numbers) => list(numbers.iter()),
        Attribute::Floats(numbers) => list(numbers.iter()),
        Attribute::Strings(strings) => list(strings.iter().map(|bytes| text(bytes))),
        Attribute::Tensors(tensors) => list(tensors.iter().map(tensor_type)),
        Attribute::Types(types) => list(types.iter()),
        Attribute::Functions(names) => names.join(", "),
        Attribute::Reference(name) => format!("the caller's {name}"),
        other => counted(other.graphs().iter().map(|it| it.nodes().len() as u64).sum(), "node"),
    }
}

/// An upper estimate of the width in Helvetica and its stand-ins, at a font size of 1.
pub(crate) fn width(text: &str) -> f64 {
    let of_letter = |letter: char| match letter {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | '|' | '!' | ' ' | '/' | 'I' => 0.3,
        'f' | 't' | 'r' | '[' | ']' | '(' | ')' | '-' | '·' => 0.38,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 1.0,
        'A'..='Z' | '&' => 0.76,
        ' '..='~' | '×' => 0.59,
        _ => 1.3,
    };
    text.chars().map(of_letter).sum()
}

/// Writes text with a replacement for each of some ASCII characters.
pub(crate) fn write_escaped(
    f: &mut fmt::Formatter<'_>,
    text: &str,
    escape: impl Fn(u8) -> Option<&'static str>,
) -> fmt::Result {
    let mut start = 0;
    for (at, replacement) in text.bytes().enumerate().filter_map(|(at, it)| Some((at, escape(it)?)))
    {
        f.write_str(&text[start..at])?;
        f.write_str(replacement)?;
        start = at + 1;
    }
    f.write_str(&text[start..])
}
