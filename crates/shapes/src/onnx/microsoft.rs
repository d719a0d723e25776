//! onnxruntime's operators: <https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md>.

use tensorhold_model::Dim;
use tensorhold_tensor::DType;

use super::standard::QUANTIZED;
use super::{attention, math, signal, tensor, window};
use crate::rules::Typing::{By, Input, Is};
use crate::rules::elementwise::broadcast_of;
use crate::rules::{
    F32, I32, Known, Outputs, Row, SAME, SECOND, THIRD, check, index, layout, linear, one, reshape,
    same_shape,
};
use crate::{Context, Fact};

pub(super) fn row(op_type: &str) -> Option<Row> {
    Some(match op_type {
        "Attention" => (SAME, |cx| attention::projecting(cx, 4)),
        "QAttention" => (THIRD, |cx| attention::projecting(cx, 8)),
        "MultiHeadAttention" => {
            (&[Input(0), Input(0), Input(0), By(|_| None)], attention::multi_head)
        }
        "GroupQueryAttention" => {
            (&[Input(0), By(cache_type), By(cache_type), Input(0)], attention::group_query)
        }
        "PackedAttention" => (SAME, packed_attention),
        "RotaryEmbedding"
        | "Gelu"
        | "BiasGelu"
        | "FastGelu"
        | "QuickGelu"
        | "BiasAdd"
        | "BiasSoftmax"
        | "GroupNorm"
        | "SkipGroupNorm"
        | "MoE"
        | "QMoE"
        | "Inverse"
        | "Trilu"
        | "LongformerAttention"
        | "QLinearLeakyRelu"
        | "QLinearSigmoid"
        | "QLinearSoftmax" => (SAME, same_shape),
        "BiasSplitGelu" => (SAME, |cx| tensor::with_axis(cx, -1, |width| check::divide(width, 2))),
        "SkipLayerNormalization" | "SkipSimplifiedLayerNormalization" => {
            (&[Input(0), Is(DType::F32), Is(DType::F32), Input(0)], skip_layer_normalization)
        }
        "EmbedLayerNormalization" => {
            (&[Input(2), Is(DType::I32), Input(2)], embed_layer_normalization)
        }
        "QEmbedLayerNormalization" => {
            (&[Is(DType::F32), Is(DType::I32)], embed_layer_normalization)
        }
        "RelativePositionBias" => {
            (SAME, |cx| one([1.into(), cx.ranked::<2>(0)?[1].clone(), cx.size(1)?, cx.size(2)?]))
        }

        "MatMulNBits" | "MatMulBnb4" => (SAME, packed_matmul),
        "FusedMatMul" | "TransposeMatMul" | "FusedMatMulActivation" => (SAME, fused_matmul),
        "DynamicQuantizeMatMul" | "GemmFastGelu" => (SAME, |cx| math::matmul(cx, 1)),
        "MatMulIntegerToFloat" => (THIRD, |cx| math::matmul(cx, 1)),
        "MatMulInteger16" => (I32, |cx| math::matmul(cx, 1)),
        "FusedGemm" => (SAME, math::gemm),
        "QGemm" => (&[By(|cx| cx.optional(8).map_or(Some(DType::F32), |zero| zero.dtype))], |cx| {
            one(linear::matrices(cx, [0, 3], ["transA", "transB"])?)
        }),
        "GatherBlockQuantized" => (THIRD, gather_block_quantized),
        "DynamicQuantizeLSTM" => {
            (F32, |cx| cx.count("hidden_size").and_then(|_| signal::recurrent(cx)))
        }

        "QuantizeLinear" => (QUANTIZED, same_shape),
        "DequantizeLinear" => (SECOND, same_shape),
        "QLinearAdd" | "QLinearMul" => (SAME, |cx| one(broadcast_of(cx, [0, 3])?)),
        "QLinearWhere" => (SECOND, |cx| one(broadcast_of(cx, [0, 1, 4])?)),
        "QLinearConcat" => (SECOND, |cx| {
            one(layout::concat(
                &cx.inputs((2..cx.input_count()).step_by(3))?,
                cx.required("axis", Context::int)?,
            )?)
        }),
        "QLinearAveragePool" => (SAME, window::pool),
        "QLinearGlobalAveragePool" => (SAME, window::global_pool),
        "FusedConv" => (SAME, |cx| window::conv(cx, 1)),
        "GatherND" => (SAME, tensor::gather_nd),
        "GridSample" => (SAME, super::image::grid_sample),
        "ExpandDims" => (SAME, |cx| one(reshape::unsqueeze(cx.input(0)?, &[cx.number(1)?])?)),
        _ => return None,
    })
}

fn cache_type(cx: &Context) -> Option<DType> {
    cx.optional(3).or(cx.optional(0))?.dtype
}

fn packed_attention(cx: &Context) -> Outputs {
    let ([tokens, _], [_, all]) = (cx.ranked(0)?, cx.ranked(1)?);
    one([
        tokens,
        cx.ints("qkv_hidden_sizes")
            .and_then(|sizes| sizes.get(2))
            .map_or(all.div_floor(3), |&size| size.into()),
    ])
}

/// Only training fills in the two statistics, so nothing is said of their shapes.
fn skip_layer_normalization(cx: &Context) -> Outputs {
    let input = Fact::from(cx.shape(0)?.clone());
    Ok(vec![input.clone(), Fact::UNKNOWN, Fact::UNKNOWN, input])
}

fn embed_layer_normalization(cx: &Context) -> Outputs {
    let ([batch, length], [_, hidden]) = (cx.ranked(0)?, cx.ranked(2)?);
    let embedded = Fact::from([batch.clone(), length, hidden]);
    Ok(vec![embedded.clone(), [batch].into(), embedded])
}

/// The weights are packed, so attributes give their sizes.
fn packed_matmul(cx: &Context) -> Outputs {
    let mut sizes = [cx.count("K")?, cx.count("N")?].map(Dim::from);
    if cx.int("transB") == Some(0) {
        sizes.reverse();
    }
    one(linear::matmul(cx.dims(0)?, &sizes, [false; 2], cx.solver())?)
}

/// `transBatch` moves an operand's first axis behind its batch axes.
fn fused_matmul(cx: &Context) -> Outputs {
    let operand = |position, flag| {
        let mut dims = cx.dims(position)?.to_vec();
        if let (true, [moved @ .., _]) = (cx.flag(flag) && dims.len() > 2, &mut dims[..]) {
            moved.rotate_left(1);
        }
        Ok::<_, crate::Fault>(dims)
    };
    let transposed = ["transA", "transB"].map(|name| cx.flag(name));
    one(linear::matmul(
        &operand(0, "transBatchA")?,
        &operand(1, "transBatchB")?,
        transposed,
        cx.solver(),
    )?)
}

/// Bytes hold several codes along the last axis.
fn gather_block_quantized(cx: &Context) -> Outputs {
    let mut dims = cx.dims(0)?.to_vec();
    if cx.input(0)?.dtype.known()? == DType::U8 {
        let last = dims.last_mut().known()?;
        *last = &*last * (8 / check::positive("bits", cx.int("bits").unwrap_or(4))?);
    }
    one(index::gather(
        &dims.into(),
        cx.input(1)?,
        cx.int("gather_axis").unwrap_or(0),
        0,
        cx.solver(),
    )?)
}
