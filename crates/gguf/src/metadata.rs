//! Typed metadata values. A long array is checked on opening, and decoded only when someone looks.

use tensorhold_model::{MetaList, MetaValue};
use tensorhold_tensor::{Error, Limits, Region, Result};

use crate::cursor::Cursor;

const STRING: u32 = 8;
const ARRAY: u32 = 9;

/// Reads the values of one file, and keeps count of the memory that they could take.
pub(crate) struct Values<'a> {
    pub limits: &'a Limits,
    pub count: u64,
}

impl Values<'_> {
    pub fn read(&mut self, cursor: &mut Cursor) -> Result<MetaValue> {
        let (kind, start) = (cursor.u32()?, cursor.position);
        self.skip(cursor, kind, 1, 0)?;
        self.limits.check_header("a header", cursor.position)?;
        let end = std::mem::replace(&mut cursor.position, start);
        if kind != ARRAY {
            return decode(cursor, kind);
        }
        let (kind, len) = (cursor.u32()?, cursor.u64()?);
        let start = std::mem::replace(&mut cursor.position, end);
        let (items, is_big_endian) =
            (Region::from(cursor.since(start)?.to_bytes()?), cursor.is_big_endian);
        // The items are in memory and have been walked once, so decoding them cannot fail.
        let decode = move || {
            Cursor::new(&items, is_big_endian)
                .and_then(|mut cursor| list(&mut cursor, kind, len))
                .unwrap_or_default()
        };
        Ok(MetaValue::List(MetaList::lazy(len as usize, decode)))
    }

    fn skip(&mut self, cursor: &mut Cursor, kind: u32, count: u64, depth: usize) -> Result<()> {
        cursor.check_room(count, 1)?;
        self.count += count;
        self.limits
            .check_header("metadata", self.count.saturating_mul(size_of::<MetaValue>() as u64))?;
        self.limits.check_depth("arrays", depth)?;
        match kind {
            0 | 1 | 7 => cursor.skip(count),
            2 | 3 => cursor.skip(count * 2),
            4..=6 => cursor.skip(count * 4),
            10..=12 => cursor.skip(count * 8),
            STRING => (0..count).try_for_each(|_| cursor.u64().and_then(|len| cursor.skip(len))),
            ARRAY => (0..count).try_for_each(|_| {
                let (kind, len) = (cursor.u32()?, cursor.u64()?);
                self.skip(cursor, kind, len, depth + 1)
            }),
            _ => Err(unknown(kind)),
        }
    }
}

fn decode(cursor: &mut Cursor, kind: u32) -> Result<MetaValue> {
    Ok(match kind {
        0 => u8::from_le_bytes(cursor.number()?).into(),
        1 => i8::from_le_bytes(cursor.number()?).into(),
        2 => u16::from_le_bytes(cursor.number()?).into(),
        3 => i16::from_le_bytes(cursor.number()?).into(),
        4 => cursor.u32()?.into(),
        5 => i32::from_le_bytes(cursor.number()?).into(),
        6 => f32::from_le_bytes(cursor.number()?).into(),
        7 => (cursor.number()? != [0]).into(),
        STRING => cursor.text()?.into(),
        ARRAY => {
            let (kind, len) = (cursor.u32()?, cursor.u64()?);
            list(cursor, kind, len)?.into()
        }
        10 => cursor.u64()?.into(),
        11 => i64::from_le_bytes(cursor.number()?).into(),
        12 => f64::from_le_bytes(cursor.number()?).into(),
        _ => return Err(unknown(kind)),
    })
}

fn list(cursor: &mut Cursor, kind: u32, len: u64) -> Result<Vec<MetaValue>> {
    (0..len).map(|_| decode(cursor, kind)).collect()
}

fn unknown(kind: u32) -> Error {
    Error::malformed(format_args!("the metadata type {kind} is unknown"))
}
