//! The vocabulary and the layout of a `.npy` header.

use tensorhold_tensor::DType;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// Each type string, less its byte order.
pub(crate) const TYPES: &[(&str, DType)] = &[
    ("b1", DType::Bool),
    ("u1", DType::U8),
    ("i1", DType::I8),
    ("u2", DType::U16),
    ("i2", DType::I16),
    ("u4", DType::U32),
    ("i4", DType::I32),
    ("u8", DType::U64),
    ("i8", DType::I64),
    ("f2", DType::F16),
    ("f4", DType::F32),
    ("f8", DType::F64),
    ("c8", DType::C64),
    ("c16", DType::C128),
];

/// The header of a row-major array, in version 1, which holds a shape of any allowed rank.
pub(crate) fn encode(descr: &str, shape: &[usize]) -> Vec<u8> {
    const PREAMBLE: usize = MAGIC.len() + 4;
    let dims: String = shape.iter().map(|dim| format!("{dim}, ")).collect();
    let fields =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({}), }}", dims.trim_end());
    let len = (PREAMBLE + fields.len() + 1).next_multiple_of(64) - PREAMBLE;
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), format!("{fields:0$}\n", len - 1).as_bytes()]
        .concat()
}
