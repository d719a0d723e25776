//! What operators call their inputs.

/// The names of an operator's first inputs. Those of ONNX and TensorFlow are merged where they
/// share an operator's name.
pub(crate) fn input_names(op: &str) -> &'static [&'static str] {
    match op {
        "Conv" | "ConvTranspose" | "Conv2D" | "Conv3D" | "DepthwiseConv2dNative" => {
            &["input", "weight", "bias"]
        }
        "MatMul" | "BatchMatMulV2" | "Gemm" | "Add" | "AddV2" | "Sub" | "Mul" | "Div"
        | "RealDiv" | "Pow" | "Mod" | "Equal" | "Less" | "LessOrEqual" | "Greater"
        | "GreaterOrEqual" | "And" | "Or" | "Maximum" | "Minimum" => &["a", "b", "c"],
        "BiasAdd" => &["input", "bias"],
        "BatchNormalization"
        | "FusedBatchNormV3"
        | "LayerNormalization"
        | "InstanceNormalization"
        | "GroupNormalization" => &["input", "scale", "bias", "mean", "variance"],
        "Gather" | "GatherV2" | "GatherND" | "GatherElements" => &["data", "indices", "axis"],
        "ScatterND" | "ScatterElements" => &["data", "indices", "updates"],
        "Reshape" | "Expand" => &["data", "shape"],
        "Transpose" => &["data", "permutation"],
        "Squeeze" | "Unsqueeze" | "ExpandDims" | "CumSum" => &["data", "axes"],
        _ if op.starts_with("Reduce") => &["data", "axes"],
        "Slice" => &["data", "starts", "ends", "axes", "steps"],
        "StridedSlice" => &["data", "begin", "end", "strides"],
        "Pad" => &["data", "pads", "value", "axes"],
        "Resize" => &["input", "roi", "scales", "sizes"],
        "Clip" => &["input", "min", "max"],
        "Range" => &["start", "limit", "delta"],
        "Where" | "Select" | "SelectV2" => &["condition", "x", "y"],
        "If" => &["condition"],
        "Loop" => &["trip_count", "condition"],
        "QuantizeLinear" | "DequantizeLinear" => &["input", "scale", "zero_point"],
        "LSTM" | "GRU" | "RNN" => &[
            "input",
            "weight",
            "recurrence",
            "bias",
            "lengths",
            "initial_h",
            "initial_c",
            "peepholes",
        ],
        _ => &[],
    }
}
