//! The standard domain: <https://onnx.ai/onnx/operators/>.
//!
//! Where an attribute became an input in a later opset, a rule takes whichever the node has.

use tensorhold_model::Dim;
use tensorhold_tensor::DType;

use super::math::{arithmetic, reduce};
use super::{attention, control, image, math, sequence, signal, tensor, window};
use crate::element::{Binary, Unary};
use crate::rules::Typing::{self, By, Input, Is, Named};
use crate::rules::elementwise::{self, broadcasting, fold, unary};
use crate::rules::{
    BOOL, BY_RULE, F32, I32, I64, Row, SAME, SECOND, STRING, generate, identity, layout, linear,
    one, same_shape,
};
use crate::{Context, Shape};

const FLOAT: Typing = Is(DType::F32);
const INDEX: Typing = Is(DType::I64);
const WITH_INDICES: &[Typing] = &[Input(0), INDEX];
const DTYPE_OR_SAME: &[Typing] = &[Named("dtype", &Input(0))];
const WINDOW: &[Typing] = &[Named("output_datatype", &FLOAT)];
const STASH: Typing = Named("stash_type", &FLOAT);
const TO: &[Typing] = &[Named("to", &Typing::Unknown)];

/// The type of the zero point, which is `u8` where it is omitted.
pub(super) const QUANTIZED: &[Typing] =
    &[Named("output_dtype", &By(|cx| cx.optional(2).map_or(Some(DType::U8), |zero| zero.dtype)))];

pub(super) fn row(op_type: &str) -> Option<Row> {
    Some(match op_type {
        // Element by element.
        "Add" => (SAME, |cx| arithmetic(cx, Binary::Add)),
        "Sub" => (SAME, |cx| arithmetic(cx, Binary::Sub)),
        "Mul" => (SAME, |cx| arithmetic(cx, Binary::Mul)),
        "Div" => (SAME, |cx| arithmetic(cx, Binary::Div)),
        "Pow" => (SAME, |cx| arithmetic(cx, Binary::Pow)),
        "Mod" => {
            (SAME, |cx| arithmetic(cx, if cx.flag("fmod") { Binary::Rem } else { Binary::Mod }))
        }
        "Equal" => (BOOL, |cx| arithmetic(cx, Binary::Equal)),
        "Less" => (BOOL, |cx| arithmetic(cx, Binary::Less)),
        "LessOrEqual" => (BOOL, |cx| arithmetic(cx, Binary::LessOrEqual)),
        "Greater" => (BOOL, |cx| arithmetic(cx, Binary::Greater)),
        "GreaterOrEqual" => (BOOL, |cx| arithmetic(cx, Binary::GreaterOrEqual)),
        "And" => (BOOL, |cx| arithmetic(cx, Binary::And)),
        "Or" => (BOOL, |cx| arithmetic(cx, Binary::Or)),
        "Xor" => (BOOL, |cx| arithmetic(cx, Binary::NotEqual)),
        "Sum" => (SAME, |cx| fold(cx, Binary::Add)),
        "Min" => (SAME, |cx| fold(cx, Binary::Min)),
        "Max" => (SAME, |cx| fold(cx, Binary::Max)),
        "Mean" | "BitShift" | "BitwiseAnd" | "BitwiseOr" | "BitwiseXor" | "StringConcat"
        | "GeGLU" | "SwiGLU" => (SAME, broadcasting),
        "Neg" => (SAME, |cx| unary(cx, Unary::Neg)),
        "Abs" => (SAME, |cx| unary(cx, Unary::Abs)),
        "Relu" => (SAME, |cx| unary(cx, Unary::Relu)),
        "Not" => (BOOL, |cx| unary(cx, Unary::Not)),
        "Floor" => (SAME, |cx| unary(cx, Unary::Floor)),
        "Ceil" => (SAME, |cx| unary(cx, Unary::Ceil)),
        "Round" => (SAME, |cx| unary(cx, Unary::Round)),
        "Sqrt" => (SAME, |cx| unary(cx, Unary::Sqrt)),
        "Reciprocal" => (SAME, |cx| unary(cx, Unary::Reciprocal)),
        "Clip" => (SAME, math::clip),
        "Where" => (SECOND, elementwise::choose),
        "Cast" => (TO, |cx| {
            cx.required("to", Context::attribute)
                .and_then(|_| elementwise::cast(cx, cx.dtype("to")))
        }),
        "CastLike" => (SECOND, |cx| elementwise::cast(cx, cx.input(1)?.dtype)),
        "BitCast" => (TO, same_shape),
        "Identity" => (SAME, identity),
        "Acos" | "Acosh" | "Asin" | "Asinh" | "Atan" | "Atanh" | "BitwiseNot" | "Celu" | "Cos"
        | "Cosh" | "Elu" | "Erf" | "Exp" | "Expm1" | "Gelu" | "HardSigmoid" | "HardSwish"
        | "LeakyRelu" | "Log" | "Log1p" | "Mish" | "PRelu" | "Selu" | "Shrink" | "Sigmoid"
        | "Sign" | "Sin" | "Sinh" | "Softplus" | "Softsign" | "Swish" | "Tan" | "Tanh"
        | "ThresholdedRelu" => (SAME, same_shape),
        "IsInf" | "IsNaN" | "RegexFullMatch" => (BOOL, same_shape),

        // The input's shape.
        "CumProd"
        | "CumSum"
        | "GroupNormalization"
        | "InstanceNormalization"
        | "LRN"
        | "MeanVarianceNormalization"
        | "ReverseSequence"
        | "RotaryEmbedding"
        | "TensorScatter"
        | "Trilu" => (SAME, same_shape),
        "Hardmax" | "LogCumSumExp" | "LogSoftmax" | "LpNormalization" | "Softmax" | "Scatter"
        | "ScatterElements" => (SAME, math::along_axis),
        "ScatterND" => (SAME, tensor::scatter_nd),
        "RMSNormalization" => (SECOND, math::along_axis),
        "Dropout" => (
            &[
                Input(0),
                By(|cx| if cx.opset() < 10 { cx.optional(0)?.dtype } else { Some(DType::Bool) }),
            ],
            same_shape,
        ),
        "Bernoulli" | "EyeLike" | "RandomNormalLike" | "RandomUniformLike" => {
            (DTYPE_OR_SAME, same_shape)
        }
        "BatchNormalization" => (&[Input(0), Input(3)], math::batch_normalization),
        "LayerNormalization" => (&[Input(0), STASH], math::layer_normalization),
        // onnxruntime's optimizer puts this operator of its own in the standard domain.
        "SimplifiedLayerNormalization" => (&[Input(1), STASH], math::layer_normalization),

        // Quantization.
        "QuantizeLinear" => (QUANTIZED, same_shape),
        "DequantizeLinear" => (&[Named("output_dtype", &Input(1))], same_shape),
        "DynamicQuantizeLinear" => (&[Is(DType::U8), FLOAT, Is(DType::U8)], |cx| {
            Ok(vec![cx.shape(0)?.clone().into(), Shape::scalar().into(), Shape::scalar().into()])
        }),
        "DequantizePacked" => (&[Named("output_dtype", &FLOAT)], tensor::shape_attribute),
        "Pack" => (&[Named("output_type", &Is(DType::U8))], tensor::pack),
        "Unpack" => (&[Is(DType::U8)], |cx| tensor::with_axis(cx, -1, |_| cx.size(1))),

        // Products and reductions.
        "MatMul" => (SAME, |cx| math::matmul(cx, 1)),
        "MatMulInteger" => (I32, |cx| math::matmul(cx, 1)),
        "QLinearMatMul" => (&[Input(7)], |cx| math::matmul(cx, 3)),
        "Gemm" => (SAME, math::gemm),
        "GroupedMatMul" => (SAME, math::grouped_matmul),
        "Einsum" => (SAME, linear::einsum),
        "Det" => (SAME, |cx| one(crate::rules::check::trailing::<2>(cx.dims(0)?)?.0)),
        "ReduceSum" => (SAME, |cx| reduce(cx, Some(Binary::Add))),
        "ReduceProd" => (SAME, |cx| reduce(cx, Some(Binary::Mul))),
        "ReduceMin" => (SAME, |cx| reduce(cx, Some(Binary::Min))),
        "ReduceMax" => (SAME, |cx| reduce(cx, Some(Binary::Max))),
        "ReduceL1" | "ReduceL2" | "ReduceLogSum" | "ReduceLogSumExp" | "ReduceMean"
        | "ReduceSumSquare" => (SAME, |cx| reduce(cx, None)),
        "ArgMax" | "ArgMin" => (I64, math::arg_reduce),
        "TopK" => (WITH_INDICES, math::top_k),
        "NegativeLogLikelihoodLoss" | "SoftmaxCrossEntropyLoss" => (SAME, math::loss),

        // Making tensors.
        "Constant" => (BY_RULE, tensor::constant),
        "ConstantOfShape" => (&[By(|cx| tensor::filler(cx).dtype)], tensor::constant_of_shape),
        "Shape" => (I64, tensor::shape),
        "Size" => (I64, generate::element_count),
        "Range" => (SAME, generate::range),
        "OneHot" => (&[Input(2)], generate::one_hot),
        "RandomNormal" | "RandomUniform" => (&[Named("dtype", &FLOAT)], tensor::shape_attribute),
        "Multinomial" => (&[Named("dtype", &Is(DType::I32))], |cx| {
            let [batch, _] = cx.ranked(0)?;
            one([batch, cx.int("sample_size").unwrap_or(1).into()])
        }),

        // Moving elements.
        "Reshape" => (SAME, tensor::reshape),
        "Flatten" => (SAME, tensor::flatten),
        "Squeeze" => (SAME, tensor::squeeze),
        "Unsqueeze" => (SAME, tensor::unsqueeze),
        "Transpose" => (SAME, tensor::transpose),
        "Concat" => (SAME, tensor::concat),
        "Split" => (SAME, tensor::split),
        "Slice" => (SAME, tensor::slice),
        "Expand" => (SAME, tensor::expand),
        "Tile" => {
            (
                SAME,
                |cx| {
                    if cx.input_count() == 3 { tensor::tile_one_axis(cx) } else { layout::tile(cx) }
                },
            )
        }
        "Pad" => (SAME, tensor::pad),
        "Gather" => (SAME, tensor::gather),
        "GatherElements" => {
            (SAME, |cx| math::along_axis(cx).and_then(|_| one(cx.shape(1)?.clone())))
        }
        "GatherND" => (SAME, tensor::gather_nd),

        // Sizes that the data decides.
        "NonZero" => (I64, tensor::non_zero),
        "Compress" => (SAME, |cx| tensor::along_axis_or_flat(cx, Dim::unknown())),
        "Unique" => (WITH_INDICES, tensor::unique),
        "NonMaxSuppression" => (I64, |_| one([Dim::unknown(), 3.into()])),
        "StringNormalizer" => (STRING, |cx| tensor::with_axis(cx, -1, |_| Ok(Dim::unknown()))),
        "StringSplit" => (&[Is(DType::String), INDEX], |cx| {
            Ok(vec![[cx.dims(0)?, &[Dim::unknown()]].concat().into(), cx.shape(0)?.clone().into()])
        }),
        "TfIdfVectorizer" => (F32, |cx| {
            let last =
                cx.required("ngram_indexes", Context::ints)?.iter().copied().max().unwrap_or(-1);
            tensor::with_axis(cx, -1, |_| Ok(Dim::from(last) + 1))
        }),

        // Images.
        "Conv" | "DeformConv" => (SAME, |cx| window::conv(cx, 1)),
        "ConvInteger" => (I32, |cx| window::conv(cx, 1)),
        "QLinearConv" => (&[Input(7)], |cx| window::conv(cx, 3)),
        "ConvTranspose" => (SAME, window::conv_transpose),
        "AveragePool" | "LpPool" | "MaxPool" => (WITH_INDICES, window::pool),
        "GlobalAveragePool" | "GlobalLpPool" | "GlobalMaxPool" => (SAME, window::global_pool),
        "MaxUnpool" => (SAME, window::unpool),
        "Resize" | "Upsample" => (SAME, image::resize),
        "DepthToSpace" => (SAME, |cx| image::move_blocks(cx, false)),
        "SpaceToDepth" => (SAME, |cx| image::move_blocks(cx, true)),
        "AffineGrid" => (SAME, image::affine_grid),
        "GridSample" => (SAME, image::grid_sample),
        "CenterCropPad" => (SAME, image::center_crop_pad),
        "Col2Im" => (SAME, image::columns_to_image),
        "RoiAlign" => (SAME, |cx| {
            image::regions(
                cx,
                ["output_height", "output_width"].map(|name| cx.int(name).unwrap_or(1)).as_slice(),
            )
        }),
        "MaxRoiPool" => {
            (SAME, |cx| image::regions(cx, cx.required("pooled_shape", Context::ints)?))
        }
        "ImageDecoder" => (&[Is(DType::U8)], |cx| {
            one([
                Dim::unknown(),
                Dim::unknown(),
                if cx.text("pixel_format") == Some("Grayscale") { 1 } else { 3 }.into(),
            ])
        }),

        // Signals and attention.
        "BlackmanWindow" | "HammingWindow" | "HannWindow" => (WINDOW, |cx| one([cx.size(0)?])),
        "MelWeightMatrix" => (WINDOW, |cx| one([cx.size(1)?.div_floor(2) + 1, cx.size(0)?])),
        "DFT" => (SAME, signal::dft),
        "STFT" => (SAME, signal::stft),
        "GRU" | "LSTM" | "RNN" => (SAME, signal::recurrent),
        "CausalConvWithState" => (SAME, signal::causal_conv),
        "Attention" => (&[Input(0), Input(0), Input(2), Input(0)], attention::standard),
        "LinearAttention" => {
            (&[Input(0), By(|cx| cx.optional(3).or(cx.optional(0))?.dtype)], attention::linear)
        }

        // Subgraphs and containers.
        "If" => (BY_RULE, control::branch),
        "Loop" => (BY_RULE, control::repeat),
        "Scan" => (BY_RULE, control::scan),
        "SequenceMap" => (BY_RULE, sequence::map),
        "SequenceEmpty" => (BY_RULE, sequence::empty),
        "SequenceConstruct" => (BY_RULE, sequence::construct),
        "SequenceInsert" => (BY_RULE, sequence::insert),
        "SequenceErase" => (BY_RULE, sequence::erase),
        "SequenceAt" => (BY_RULE, sequence::at),
        "SequenceLength" => (I64, sequence::length),
        "SplitToSequence" => (BY_RULE, sequence::split),
        "ConcatFromSequence" => (&[By(sequence::item_type)], sequence::concat),
        "Optional" => (BY_RULE, sequence::optional),
        "OptionalHasElement" => (BOOL, sequence::has_element),
        "OptionalGetElement" => (BY_RULE, |cx| one(cx.input(0)?.as_optional().0.clone())),
        _ => return None,
    })
}

/// The domains of operators that are on trial.
pub(super) fn preview_row(op_type: &str) -> Option<Row> {
    Some(match op_type {
        "FlexAttention" => (SAME, attention::flex),
        "Adagrad" | "Momentum" => (BY_RULE, |cx| math::optimizer_step(cx, 2)),
        "Adam" => (BY_RULE, |cx| math::optimizer_step(cx, 3)),
        "Gradient" => (BY_RULE, |cx| math::like_inputs(cx, 0..cx.output_count())),
        _ => return None,
    })
}
