//! The vocabulary of the JSON header.

use tensorhold_tensor::DType;

/// The one key that is not a tensor's name.
pub(crate) const METADATA_KEY: &str = "__metadata__";
/// The reference library refuses a longer header.
pub(crate) const LONGEST_HEADER: usize = 100_000_000;

pub(crate) const TYPES: &[(&str, DType)] = &[
    ("F32", DType::F32),
    ("BF16", DType::BF16),
    ("F16", DType::F16),
    ("F64", DType::F64),
    ("BOOL", DType::Bool),
    ("U8", DType::U8),
    ("I8", DType::I8),
    ("U16", DType::U16),
    ("I16", DType::I16),
    ("U32", DType::U32),
    ("I32", DType::I32),
    ("U64", DType::U64),
    ("I64", DType::I64),
    ("C64", DType::C64),
    ("F8_E4M3", DType::F8E4M3FN),
    ("F8_E4M3FNUZ", DType::F8E4M3FNUZ),
    ("F8_E5M2", DType::F8E5M2),
    ("F8_E5M2FNUZ", DType::F8E5M2FNUZ),
    ("F8_E8M0", DType::F8E8M0),
    ("F6_E2M3", DType::F6E2M3),
    ("F6_E3M2", DType::F6E3M2),
    ("F4", DType::F4E2M1),
];
