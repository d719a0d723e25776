//! Walking from field to field.

use std::borrow::Cow;

use prost::encoding::{WireType, decode_varint};
use tensorhold_tensor::{Error, Region, Result, Window};

use crate::field::malformed;
use crate::{Encoding, Field, Span};

/// A tag and a value or a length, each a varint.
const LONGEST_HEADER: u64 = 20;

/// A protobuf file. One that is not in memory is read through a small window.
///
/// See the [crate] docs for an example.
pub struct Wire {
    window: Window,
    found: Field,
}

impl Wire {
    /// Starts on a file.
    pub fn new(region: &Region) -> Result<Self> {
        Ok(Self { window: Window::new(region)?, found: Field::default() })
    }

    /// The outermost message.
    pub fn whole(&self) -> Span {
        Span { start: 0, end: self.window.region().len() }
    }

    /// Takes the next field off `message`. Its payload is not read.
    #[inline(always)]
    pub fn next(&mut self, message: &mut Span) -> Result<Option<Field>> {
        if message.is_empty() {
            return Ok(None);
        }
        // The rare path leaves its result in `self`. Were it returned, every field would go through memory.
        let field = match self.short_field(*message) {
            Some(field) => field,
            None if self.find_in_general(*message)? => self.found,
            None => {
                message.start = message.end;
                return Ok(None);
            }
        };
        message.start = field.payload.end;
        Ok(Some(field))
    }

    /// Nearly every field of a graph is a number or a text, with a tag and a value or a length of two bytes at most.
    #[inline(always)]
    fn short_field(&self, message: Span) -> Option<Field> {
        let head = u32::from_le_bytes(self.window.peek(message.start, 4)?.try_into().ok()?);
        let varint = |bytes: u32| match bytes {
            _ if bytes & 0x80 == 0 => Some((bytes & 0x7f, 1)),
            _ if bytes & 0x8000 == 0 => Some((bytes & 0x7f | bytes >> 1 & 0x3f80, 2)),
            _ => None,
        };
        let (tag, tag_len) = varint(head).filter(|&(tag, _)| tag >= 8)?;
        let (value, value_len) = varint(head >> (8 * tag_len))?;
        let (value, start) = (u64::from(value), message.start + tag_len);
        let (wire_type, payload) = match tag & 7 {
            0 => (WireType::Varint, Span { start, end: start + value_len }),
            2 => (
                WireType::LengthDelimited,
                Span { start: start + value_len, end: start + value_len + value },
            ),
            _ => return None,
        };
        (payload.end <= message.end).then_some(Field {
            number: tag >> 3,
            wire_type: wire_type as u32,
            value,
            payload,
        })
    }

    /// Whether there is another field. Groups are an old kind of message that no schema here has, so they are passed over.
    #[inline(never)]
    fn find_in_general(&mut self, mut message: Span) -> Result<bool> {
        let mut open_groups = 0_u64;
        while open_groups > 0 || !message.is_empty() {
            self.found = self.header(message)?;
            message.start = self.found.payload.end;
            if self.found.is(WireType::StartGroup) {
                open_groups += 1;
            } else if self.found.is(WireType::EndGroup) {
                let unopened = || malformed(message.start, "a group ends that never began");
                open_groups = open_groups.checked_sub(1).ok_or_else(unopened)?;
            } else if open_groups == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn header(&mut self, message: Span) -> Result<Field> {
        let file_len = self.window.region().len();
        let overrun = |needed: u64| match message.end {
            end if end == file_len => Error::truncated(needed, file_len),
            _ => malformed(message.start, "a field runs past the end of its message"),
        };
        let head_end = message.end.min(message.start + LONGEST_HEADER);
        let mut head = self.bytes(Span { end: head_end, ..message })?;
        let varint = |head: &mut &[u8]| {
            let is_cut = head.len() < 10 && head.iter().all(|&byte| byte >= 0x80);
            decode_varint(head).map_err(|error| {
                if is_cut { overrun(message.end + 1) } else { malformed(message.start, error) }
            })
        };
        let tag = varint(&mut head)?;
        let (Ok(tag @ 8..), Ok(wire_type)) = (u32::try_from(tag), WireType::try_from(tag & 7))
        else {
            return Err(malformed(message.start, format_args!("{tag} is no field's tag")));
        };
        let mut start = head_end - head.len() as u64;
        let fixed = |width: usize| {
            head.iter().take(width).rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
        };
        let (value, len) = match wire_type {
            WireType::ThirtyTwoBit => (fixed(4), 4),
            WireType::SixtyFourBit => (fixed(8), 8),
            WireType::StartGroup | WireType::EndGroup => (0, 0),
            WireType::Varint => (varint(&mut head)?, head_end - head.len() as u64 - start),
            WireType::LengthDelimited => {
                let len = varint(&mut head)?;
                start = head_end - head.len() as u64;
                (0, len)
            }
        };
        match start.saturating_add(len) {
            end if end <= message.end => Ok(Field {
                number: tag >> 3,
                wire_type: wire_type as u32,
                value,
                payload: Span { start, end },
            }),
            end => Err(overrun(end)),
        }
    }

    /// The place of one text or message field; empty if there is none. Of several, the last counts.
    pub fn last(&mut self, mut message: Span, number: u32) -> Result<Span> {
        let mut last = Span::default();
        while let Some(field) = self.next(&mut message)? {
            if field.number == number {
                last = field.span()?;
            }
        }
        Ok(last)
    }

    /// The bytes of a span.
    #[inline(always)]
    pub fn bytes(&mut self, span: Span) -> Result<&[u8]> {
        self.window.bytes(span.start, span.len())
    }

    /// The text of a span. What is not UTF-8 becomes U+FFFD.
    pub fn text(&mut self, span: Span) -> Result<Cow<'_, str>> {
        self.bytes(span).map(String::from_utf8_lossy)
    }

    /// A span as a region, which is not read.
    pub fn region(&self, span: Span) -> Result<Region> {
        self.window.region().slice(span.start, span.len())
    }

    /// Visits each number in one field of a repeated kind, packed or not. A `float` is given as its bits.
    #[inline]
    pub fn each_number(
        &mut self,
        field: &Field,
        encoding: Encoding,
        mut visit: impl FnMut(u64),
    ) -> Result<()> {
        let run = field.run(encoding)?;
        if !field.is(WireType::LengthDelimited) {
            visit(field.value);
            return Ok(());
        }
        decode_run(self.bytes(run)?, encoding, visit).map_err(|error| malformed(run.start, error))
    }
}

#[inline]
pub(crate) fn decode_run(
    mut run: &[u8],
    encoding: Encoding,
    mut visit: impl FnMut(u64),
) -> Result<(), prost::DecodeError> {
    match encoding {
        Encoding::Fixed32 => {
            run.as_chunks().0.iter().for_each(|&bytes| visit(u32::from_le_bytes(bytes).into()))
        }
        Encoding::Fixed64 => {
            run.as_chunks().0.iter().for_each(|&bytes| visit(u64::from_le_bytes(bytes)))
        }
        Encoding::Varint => {
            while !run.is_empty() {
                visit(decode_varint(&mut run)?);
            }
        }
    }
    Ok(())
}
