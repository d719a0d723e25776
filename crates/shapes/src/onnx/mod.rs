//! The ONNX operator tables.

mod attention;
mod control;
mod image;
mod math;
mod microsoft;
mod ml;
mod sequence;
mod signal;
mod standard;
mod tensor;
mod window;

use tensorhold_model::Attribute;
use tensorhold_tensor::DType;

use crate::rules::Row;

pub(crate) fn row(domain: &str, op_type: &str) -> Option<Row> {
    match domain {
        "" | "ai.onnx" => standard::row(op_type),
        "ai.onnx.ml" => ml::row(op_type),
        "ai.onnx.preview" | "ai.onnx.preview.training" => standard::preview_row(op_type),
        "com.microsoft" => microsoft::row(op_type),
        _ => None,
    }
}

/// The element type that an attribute gives by its number or, as the first `Cast` did, by its name.
pub(crate) fn dtype_in(attribute: &Attribute) -> Option<DType> {
    let by_name = || {
        (1..)
            .zip(FIRST_NAMES)
            .find(|(_, name)| attribute.as_str() == Some(name))
            .map(|(code, _)| code)
    };
    let code = usize::try_from(attribute.as_int().or_else(by_name)?).ok()?;
    DTYPES.get(code.checked_sub(1)?).copied()
}

/// `TensorProto.DataType`, from 1.
const DTYPES: [DType; 28] = {
    use DType::*;
    [
        F32, U8, I8, U16, I16, I32, I64, String, Bool, F16, F64, U32, U64, C64, C128, BF16,
        F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, U4, I4, F4E2M1, F8E8M0, U2, I2, F6E2M3, F6E3M2,
    ]
};

const FIRST_NAMES: [&str; 13] = [
    "FLOAT", "UINT8", "INT8", "UINT16", "INT16", "INT32", "INT64", "STRING", "BOOL", "FLOAT16",
    "DOUBLE", "UINT32", "UINT64",
];
