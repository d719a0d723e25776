//! The vocabulary and the layout of a `.npy` header.

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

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
