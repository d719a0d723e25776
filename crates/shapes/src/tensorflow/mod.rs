//! The TensorFlow operator table: <https://www.tensorflow.org/api_docs/python/tf/raw_ops>.

mod array;
mod nn;
mod sampling;
mod strided_slice;

use tensorhold_model::{Attribute, Dim};
use tensorhold_tensor::DType;

use crate::element::{Binary, Unary};
use crate::rules::Typing::{self, Input, Is, Named};
use crate::rules::elementwise::{self, binary, broadcasting, unary};
use crate::rules::{
    BOOL, BY_RULE, F32, I32, Known, Outputs, Row, SAME, SECOND, THIRD, check, generate, identity,
    index, layout, linear, one, reshape,
};
use crate::{Context, Fact, Shape};

const INT: Typing = Is(DType::I32);
const LONG: Typing = Is(DType::I64);
const FLOAT: Typing = Is(DType::F32);
const DTYPE: &[Typing] = &[Named("dtype", &Typing::Unknown)];
const OUT_TYPE: &[Typing] = &[Named("out_type", &INT)];

pub(crate) fn row(op_type: &str) -> Option<Row> {
    Some(match op_type {
        // Sources and plumbing.
        "Const" => (DTYPE, |cx| {
            one(Fact::of_tensor(cx.required("value", |cx, name| cx.attribute(name)?.as_tensor())?))
        }),
        "Placeholder" | "PlaceholderV2" | "PlaceholderWithDefault" | "Variable" | "VariableV2" => {
            (DTYPE, array::placeholder)
        }
        "VarHandleOp" => (BY_RULE, |_| one(Shape::scalar())),
        "ReadVariableOp" => (DTYPE, array::read_variable),
        "NoOp" | "Assert" | "AssignVariableOp" | "ControlTrigger" => (&[], |_| Ok(Vec::new())),
        "Identity" | "StopGradient" | "PreventGradient" | "Snapshot" | "CheckNumerics"
        | "Enter" | "Exit" | "NextIteration" | "LoopCond" => (SAME, identity),
        "IdentityN" => {
            (BY_RULE, |cx| Ok(cx.inputs(0..cx.input_count())?.into_iter().cloned().collect()))
        }
        "Switch" => (&[Input(0), Input(0)], |cx| Ok(vec![cx.input(0)?.clone(); 2])),
        "Merge" => (&[Input(0), INT], array::merge),
        "EnsureShape" => (SAME, |cx| {
            one(check::merge_shapes(cx.shape(0)?, &array::shape_attribute(cx, "shape"))?)
        }),
        "PartitionedCall" | "StatefulPartitionedCall" => (BY_RULE, call),

        // Element by element.
        "Add" | "AddV2" => (SAME, |cx| binary(cx, Binary::Add)),
        "AddN" => (SAME, |cx| elementwise::fold(cx, Binary::Add)),
        "Sub" => (SAME, |cx| binary(cx, Binary::Sub)),
        "Mul" => (SAME, |cx| binary(cx, Binary::Mul)),
        "Div" | "RealDiv" => (SAME, |cx| binary(cx, Binary::Div)),
        "FloorDiv" => (SAME, |cx| binary(cx, Binary::FloorDiv)),
        "FloorMod" => (SAME, |cx| binary(cx, Binary::Mod)),
        "Mod" | "TruncateMod" => (SAME, |cx| binary(cx, Binary::Rem)),
        "Pow" => (SAME, |cx| binary(cx, Binary::Pow)),
        "Minimum" => (SAME, |cx| binary(cx, Binary::Min)),
        "Maximum" => (SAME, |cx| binary(cx, Binary::Max)),
        "Equal" | "NotEqual" => (BOOL, compare),
        "Less" => (BOOL, |cx| binary(cx, Binary::Less)),
        "LessEqual" => (BOOL, |cx| binary(cx, Binary::LessOrEqual)),
        "Greater" => (BOOL, |cx| binary(cx, Binary::Greater)),
        "GreaterEqual" => (BOOL, |cx| binary(cx, Binary::GreaterOrEqual)),
        "LogicalAnd" => (BOOL, |cx| binary(cx, Binary::And)),
        "LogicalOr" => (BOOL, |cx| binary(cx, Binary::Or)),
        "Atan2" | "BitwiseAnd" | "BitwiseOr" | "BitwiseXor" | "DivNoNan" | "LeftShift"
        | "MulNoNan" | "RightShift" | "SquaredDifference" | "TruncateDiv" | "Xdivy" | "Xlog1py"
        | "Xlogy" => (SAME, broadcasting),
        "Neg" => (SAME, |cx| unary(cx, Unary::Neg)),
        "Abs" => (SAME, |cx| unary(cx, Unary::Abs)),
        "Floor" => (SAME, |cx| unary(cx, Unary::Floor)),
        "Ceil" => (SAME, |cx| unary(cx, Unary::Ceil)),
        "Sqrt" => (SAME, |cx| unary(cx, Unary::Sqrt)),
        "LogicalNot" => (BOOL, |cx| unary(cx, Unary::Not)),
        "Cast" => {
            (&[Named("DstT", &Typing::Unknown)], |cx| elementwise::cast(cx, cx.dtype("DstT")))
        }
        "Select" => (SECOND, |cx| one(check::merge_shapes(cx.shape(1)?, cx.shape(2)?)?)),
        "SelectV2" => (SECOND, elementwise::choose),
        "Acos"
        | "Acosh"
        | "Asin"
        | "Asinh"
        | "Atan"
        | "Atanh"
        | "ClipByValue"
        | "Cos"
        | "Cosh"
        | "Cumprod"
        | "Cumsum"
        | "Digamma"
        | "Elu"
        | "Erf"
        | "Erfc"
        | "Exp"
        | "Expm1"
        | "FakeQuantWithMinMaxArgs"
        | "FakeQuantWithMinMaxVars"
        | "Inv"
        | "Invert"
        | "LRN"
        | "LeakyRelu"
        | "Lgamma"
        | "Log"
        | "Log1p"
        | "LogSoftmax"
        | "MatrixBandPart"
        | "OnesLike"
        | "Reciprocal"
        | "Relu"
        | "Relu6"
        | "ReverseSequence"
        | "ReverseV2"
        | "Rint"
        | "Roll"
        | "Round"
        | "Rsqrt"
        | "Selu"
        | "Sigmoid"
        | "Sign"
        | "Sin"
        | "Sinh"
        | "Softmax"
        | "Softplus"
        | "Softsign"
        | "Square"
        | "Tan"
        | "Tanh"
        | "TensorScatterAdd"
        | "TensorScatterUpdate"
        | "ZerosLike" => (SAME, first_shape),
        "IsFinite" | "IsInf" | "IsNan" => (BOOL, first_shape),

        // Products and reductions.
        "MatMul" => (SAME, |cx| one(linear::matrices(cx, [0, 1], ["transpose_a", "transpose_b"])?)),
        "BatchMatMul" | "BatchMatMulV2" | "BatchMatMulV3" => {
            (&[Named("Tout", &Input(0))], |cx| linear::batched(cx, [0, 1], ["adj_x", "adj_y"]))
        }
        "Einsum" => (SAME, linear::einsum),
        "Sum" => (SAME, |cx| array::reduce(cx, Some(Binary::Add))),
        "Prod" => (SAME, |cx| array::reduce(cx, Some(Binary::Mul))),
        "Min" => (SAME, |cx| array::reduce(cx, Some(Binary::Min))),
        "Max" => (SAME, |cx| array::reduce(cx, Some(Binary::Max))),
        "Mean" | "All" | "Any" | "EuclideanNorm" => (SAME, |cx| array::reduce(cx, None)),
        "ArgMax" | "ArgMin" => (&[Named("output_type", &LONG)], |cx| array::reduce(cx, None)),
        "L2Loss" => (SAME, |_| one(Shape::scalar())),
        "TopKV2" => {
            (&[Input(0), Named("index_type", &INT)], |cx| generate::top_k(cx, -1, cx.size(1)?))
        }

        // Making tensors.
        "Shape" => (OUT_TYPE, |cx| one(generate::shape_of(cx.shape(0)?))),
        "ShapeN" => (OUT_TYPE, |cx| {
            Ok(cx
                .inputs(0..cx.input_count())?
                .iter()
                .map(|it| generate::shape_of(&it.shape))
                .collect())
        }),
        "Size" => (OUT_TYPE, generate::element_count),
        "Rank" => (I32, generate::rank),
        "Fill" => (SECOND, |cx| one(generate::fill(cx.sizes(0)?, cx.input(1)?.only_value()))),
        "Range" => (SAME, generate::range),
        "OneHot" => (THIRD, generate::one_hot),
        "RandomStandardNormal" | "RandomUniform" | "TruncatedNormal" => {
            (DTYPE, generate::spelled_shape)
        }
        "RandomUniformInt" => (SECOND, generate::spelled_shape),
        "SparseToDense" => (THIRD, |cx| one(cx.sizes(1)?)),
        "ScatterNd" => (SECOND, |cx| one(cx.sizes(2)?)),
        "BroadcastTo" => {
            (SAME, |cx| one(elementwise::broadcast_to(cx.input(0)?, cx.sizes(1)?.into())))
        }
        "Where" => (&[LONG], |cx| {
            one([Dim::unknown(), cx.shape(0)?.rank().map_or_else(Dim::unknown, crate::shape::size)])
        }),

        // Moving elements.
        "Reshape" => (SAME, |cx| {
            one(reshape::reshape(
                cx.input(0)?,
                cx.integers(1)?,
                reshape::Zero::IsEmpty,
                cx.solver(),
            )?)
        }),
        "ExpandDims" => (SAME, |cx| one(reshape::unsqueeze(cx.input(0)?, &[cx.number(1)?])?)),
        "Squeeze" => (SAME, |cx| {
            one(reshape::squeeze(
                cx.input(0)?,
                cx.ints("squeeze_dims").filter(|axes| !axes.is_empty()),
                cx.solver(),
            )?)
        }),
        "Transpose" | "ConjugateTranspose" => (SAME, array::transpose),
        "Concat" => (SECOND, |cx| array::concat(cx, 0, 1..cx.input_count())),
        "ConcatV2" => (SAME, |cx| {
            let last = cx.input_count().saturating_sub(1);
            array::concat(cx, last, 0..last)
        }),
        "Pack" => (SAME, |cx| {
            one(layout::stack(&cx.inputs(0..cx.input_count())?, cx.int("axis").unwrap_or(0))?)
        }),
        "Unpack" => (SAME, array::unpack),
        "Split" => (SECOND, array::split),
        "SplitV" => (SAME, array::split_sizes),
        "Slice" => (SAME, array::slice),
        "StridedSlice" => (SAME, strided_slice::rule),
        "Tile" => (SAME, layout::tile),
        "Pad" | "PadV2" | "MirrorPad" => (SAME, array::pad),
        "Gather" => (SAME, |cx| one(index::gather(cx.input(0)?, cx.input(1)?, 0, 0, cx.solver())?)),
        "GatherV2" => (SAME, |cx| array::gather(cx, cx.input(0)?, cx.number(2)?)),
        "ResourceGather" => (DTYPE, |cx| {
            array::gather(cx, &array::variable(cx)?, cx.int("batch_dims").unwrap_or(0))
        }),
        "GatherNd" => (SAME, |cx| one(index::gather_nd(cx.dims(0)?, cx.dims(1)?, 0)?)),

        // Layers.
        "BiasAdd" | "BiasAddV1" => (SAME, nn::bias_add),
        "Conv2D" => (SAME, |cx| nn::conv(cx, 4, false)),
        "Conv3D" => (SAME, |cx| nn::conv(cx, 5, false)),
        "DepthwiseConv2dNative" => (SAME, |cx| nn::conv(cx, 4, true)),
        "Conv2DBackpropInput" => (SECOND, nn::conv_transpose),
        "AvgPool" | "MaxPool" => (SAME, |cx| nn::pool(cx, 4)),
        "AvgPool3D" | "MaxPool3D" => (SAME, |cx| nn::pool(cx, 5)),
        "FusedBatchNorm" | "FusedBatchNormV2" => {
            (&[Input(0), Input(1), Input(1), Input(1), Input(1)], nn::batch_norm)
        }
        "FusedBatchNormV3" => {
            (&[Input(0), Input(1), Input(1), Input(1), Input(1), Input(1)], |cx| {
                Ok([nn::batch_norm(cx)?, vec![Fact::UNKNOWN]].concat())
            })
        }
        "SoftmaxCrossEntropyWithLogits" => (&[Input(0), Input(0)], nn::cross_entropy),
        "SparseSoftmaxCrossEntropyWithLogits" => (&[Input(0), Input(0)], nn::sparse_cross_entropy),
        "ResizeArea" | "ResizeBicubic" | "ResizeBilinear" => (F32, nn::resize),
        "ResizeNearestNeighbor" => (SAME, nn::resize),
        "DepthToSpace" => (SAME, |cx| nn::move_blocks(cx, false)),
        "SpaceToDepth" => (SAME, |cx| nn::move_blocks(cx, true)),
        "SpaceToBatchND" => (SAME, |cx| nn::move_batch(cx, true)),
        "BatchToSpaceND" => (SAME, |cx| nn::move_batch(cx, false)),

        // Candidate sampling.
        "AllCandidateSampler"
        | "FixedUnigramCandidateSampler"
        | "LearnedUnigramCandidateSampler"
        | "LogUniformCandidateSampler"
        | "ThreadUnsafeUnigramCandidateSampler"
        | "UniformCandidateSampler" => (&[LONG, FLOAT, FLOAT], sampling::candidates),
        "ComputeAccidentalHits" => (&[INT, LONG, FLOAT], sampling::accidental_hits),
        _ => return None,
    })
}

fn first_shape(cx: &Context) -> Outputs {
    one(cx.shape(0)?.clone())
}

/// With `incompatible_shape_error` off, shapes that do not broadcast give a scalar.
fn compare(cx: &Context) -> Outputs {
    let outputs =
        binary(cx, if cx.node.op_type() == "Equal" { Binary::Equal } else { Binary::NotEqual });
    let (a, b) = (cx.shape(0)?, cx.shape(1)?);
    let must_broadcast = cx.int("incompatible_shape_error") != Some(0)
        || a == b
        || [a, b].contains(&&Shape::scalar());
    if must_broadcast { outputs } else { one(Shape::unranked()) }
}

fn call(cx: &Context) -> Outputs {
    let Attribute::Functions(names) = cx.required("f", Context::attribute)? else {
        return Err(crate::Fault::Undecided);
    };
    cx.call(cx.engine.function(["", names.first().known()?, ""]).known()?)
}
