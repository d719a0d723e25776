//! The names that the text format uses for fields and enum values.

#![allow(dead_code, reason = "there is a table for every message")]

/// Each field's name, number and kind.
pub struct Message(&'static [(&'static str, u32, Kind)]);

/// Each value's name and number.
pub struct Enum(&'static [(&'static str, i64)]);

#[derive(Clone, Copy)]
pub enum Kind {
    Message(&'static Message),
    Enum(&'static Enum),
    Bool,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Fixed32,
    Float,
    Double,
    String,
    Bytes,
}

impl Message {
    pub fn field(&self, name: &str) -> Option<(u32, Kind)> {
        self.0.iter().find(|field| field.0 == name).map(|&(_, number, kind)| (number, kind))
    }
}

impl Enum {
    pub fn number(&self, name: &str) -> Option<i64> {
        self.0.iter().find(|value| value.0 == name).map(|value| value.1)
    }

    pub fn name(&self, number: i64) -> Option<&'static str> {
        self.0.iter().find(|value| value.1 == number).map(|value| value.0)
    }
}

include!("../generated/names.rs");
