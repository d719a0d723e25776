//! PyTorch's names for element types.

use tensorhold_tensor::DType::{self, *};

use crate::pickle::Global;

/// Each type, its name in `torch`, and its storage class if it has one.
const TYPES: &[(DType, &str, &str)] = &[
    (F32, "float32", "FloatStorage"),
    (F16, "float16", "HalfStorage"),
    (BF16, "bfloat16", "BFloat16Storage"),
    (I64, "int64", "LongStorage"),
    (F64, "float64", "DoubleStorage"),
    (I32, "int32", "IntStorage"),
    (I16, "int16", "ShortStorage"),
    (I8, "int8", "CharStorage"),
    (U8, "uint8", "ByteStorage"),
    (U8, "", "UntypedStorage"),
    (Bool, "bool", "BoolStorage"),
    (C64, "complex64", "ComplexFloatStorage"),
    (C128, "complex128", "ComplexDoubleStorage"),
    (C32, "complex32", ""),
    (U16, "uint16", ""),
    (U32, "uint32", ""),
    (U64, "uint64", ""),
    (F8E4M3FN, "float8_e4m3fn", "Float8_e4m3fnStorage"),
    (F8E4M3FNUZ, "float8_e4m3fnuz", "Float8_e4m3fnuzStorage"),
    (F8E5M2, "float8_e5m2", "Float8_e5m2Storage"),
    (F8E5M2FNUZ, "float8_e5m2fnuz", "Float8_e5m2fnuzStorage"),
    (F8E8M0, "float8_e8m0fnu", ""),
    (F4E2M1, "float4_e2m1fn_x2", ""),
    (I8, "qint8", "QInt8Storage"),
    (U8, "quint8", "QUInt8Storage"),
    (I32, "qint32", "QInt32Storage"),
    (U4, "quint4x2", "QUInt4x2Storage"),
    (U2, "quint2x4", "QUInt2x4Storage"),
];

/// The type that a global such as `torch.float16` or `torch.HalfStorage` stands for.
pub(crate) fn named_by(Global { module, name }: Global<'_>) -> Option<DType> {
    let row = TYPES.iter().find(|&&(_, dtype, storage)| name == storage || name == dtype)?;
    (module.starts_with("torch") && !name.is_empty()).then_some(row.0)
}

/// torch counts a pair of 4-bit floats as one element. This counts each, along the last axis.
pub(crate) fn unpaired(dtype: DType, mut lengths: Vec<usize>) -> Vec<usize> {
    match lengths.last_mut() {
        Some(last) if dtype == F4E2M1 => *last = last.saturating_mul(2),
        None if dtype == F4E2M1 => lengths.push(2),
        _ => {}
    }
    lengths
}
