//! Turns `.pbtxt` into the binary form, so that one reader serves both.
//!
//! Fields that the schema lacks are passed over, as in a binary file. Parsers that work by
//! reflection refuse them, and each TensorFlow release adds some.

mod scanner;
pub(crate) mod schema;

use prost::encoding::{WireType, encode_key, encode_varint};
use scanner::Scanner;
use schema::{Kind, Message};
use tensorhold_tensor::{Limits, Region, Result};

use crate::document::Root;

/// A length is known only after what it measures, so it gets a varint of this fixed width.
const LENGTH_BYTES: usize = 6;

/// Whether a file starts as text. The binary form has a control character before any operator's name.
pub(crate) fn is_text(file: &Region) -> Result<bool> {
    let head = file.head(4 << 10).to_bytes()?;
    Ok(!head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()))
}

/// What message the text is, and its binary form.
pub(crate) fn to_binary(text: &[u8], limits: &Limits) -> Result<(Root, Region)> {
    let scanner = Scanner::new(text);
    let (root, message) = match scanner.clone().word()? {
        first if schema::SAVED_MODEL.field(first).is_some() => {
            (Root::SavedModel, &schema::SAVED_MODEL)
        }
        first if schema::META_GRAPH_DEF.field(first).is_some() => {
            (Root::MetaGraph, &schema::META_GRAPH_DEF)
        }
        _ => (Root::Graph, &schema::GRAPH_DEF),
    };
    let mut encoder = Encoder { scanner, limits, out: Vec::new(), depth: 0 };
    while encoder.scanner.peek().is_some() {
        encoder.field(Some(message))?;
    }
    Ok((root, encoder.out.into()))
}

struct Encoder<'a> {
    scanner: Scanner<'a>,
    limits: &'a Limits,
    out: Vec<u8>,
    depth: usize,
}

impl Encoder<'_> {
    /// One field of a message, which is `None` if the schema does not have it.
    fn field(&mut self, message: Option<&Message>) -> Result<()> {
        let is_extension = self.scanner.eat(b'[');
        let name = self.scanner.word()?;
        if is_extension && !self.scanner.eat(b']') {
            return Err(self.scanner.expected("\"]\""));
        }
        let field = message.filter(|_| !is_extension).and_then(|message| message.field(name));
        self.scanner.eat(b':');
        if self.scanner.eat(b'[') {
            while !self.scanner.eat(b']') {
                self.value(field)?;
                self.scanner.eat(b',');
            }
        } else {
            self.value(field)?;
        }
        let _ = self.scanner.eat(b',') || self.scanner.eat(b';');
        Ok(())
    }

    fn value(&mut self, field: Option<(u32, Kind)>) -> Result<()> {
        match field {
            Some((number, Kind::Message(inner))) => {
                self.delimited(number, |this| this.message(Some(inner)))
            }
            Some((number, Kind::String | Kind::Bytes)) => {
                self.delimited(number, |this| this.scanner.strings(&mut this.out))
            }
            Some((number, kind)) => self.scalar(number, kind),
            None if matches!(self.scanner.peek(), Some(b'{' | b'<')) => self.message(None),
            None if self.scanner.is_at_string() => self.scanner.strings(&mut Vec::new()),
            None => self.scanner.word().map(drop),
        }
    }

    fn message(&mut self, message: Option<&Message>) -> Result<()> {
        let close = if self.scanner.eat(b'{') {
            b'}'
        } else if self.scanner.eat(b'<') {
            b'>'
        } else {
            return Err(self.scanner.expected("\"{\""));
        };
        self.depth += 1;
        self.limits.check_depth("messages", self.depth)?;
        while !self.scanner.eat(close) {
            self.field(message)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn delimited(&mut self, number: u32, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        encode_key(number, WireType::LengthDelimited, &mut self.out);
        let at = self.out.len();
        self.out.extend([0; LENGTH_BYTES]);
        fill(self)?;
        let len = (self.out.len() - at - LENGTH_BYTES) as u64;
        for (index, byte) in self.out[at..][..LENGTH_BYTES].iter_mut().enumerate() {
            let more = if index + 1 < LENGTH_BYTES { 0x80 } else { 0 };
            *byte = (len >> (7 * index)) as u8 & 0x7f | more;
        }
        Ok(())
    }

    fn scalar(&mut self, number: u32, kind: Kind) -> Result<()> {
        let word = self.scanner.word()?;
        let misfit = || self.scanner.fault(format_args!("this field cannot have the value {word}"));
        let out = &mut self.out;
        match kind {
            Kind::Float => {
                encode_key(number, WireType::ThirtyTwoBit, out);
                out.extend((float(word).ok_or_else(misfit)? as f32).to_le_bytes());
            }
            Kind::Double => {
                encode_key(number, WireType::SixtyFourBit, out);
                out.extend(float(word).ok_or_else(misfit)?.to_le_bytes());
            }
            _ => {
                encode_key(number, WireType::Varint, out);
                encode_varint(integer(word, kind).ok_or_else(misfit)? as u64, out);
            }
        }
        Ok(())
    }
}

fn float(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| word.strip_suffix(['f', 'F'])?.parse().ok())
}

fn integer(word: &str, kind: Kind) -> Option<i128> {
    let (least, most): (i128, i128) = match kind {
        Kind::Bool if matches!(word, "true" | "True" | "t") => return Some(1),
        Kind::Bool if matches!(word, "false" | "False" | "f") => return Some(0),
        Kind::Enum(values) if word.starts_with(char::is_alphabetic) => {
            return values.number(word).map(i128::from);
        }
        Kind::Bool => (0, 1),
        Kind::Int64 => (i64::MIN.into(), i64::MAX.into()),
        Kind::Uint64 => (0, u64::MAX.into()),
        Kind::Uint32 => (0, u32::MAX.into()),
        _ => (i32::MIN.into(), i32::MAX.into()),
    };
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', _, ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    Some(sign * i128::from(magnitude.ok()?)).filter(|value| (least..=most).contains(value))
}
