//! The `ai.onnx.ml` domain: classical models and their preprocessing.

use tensorhold_model::{Attribute, Dim};
use tensorhold_tensor::DType;

use crate::rules::Typing::{self, By, Is};
use crate::rules::{BY_RULE, F32, Known, Outputs, Row, SAME, one, same_shape};
use crate::shape::{product, size};
use crate::{Container, Context, Fact, Fault};

const LABELS_AND_SCORES: &[Typing] = &[By(label_type), Is(DType::F32)];

pub(super) fn row(op_type: &str) -> Option<Row> {
    Some(match op_type {
        "Binarizer" | "Imputer" => (SAME, same_shape),
        "Normalizer" | "Scaler" => (F32, same_shape),
        "CategoryMapper" => (&[By(other_label_type)], same_shape),
        "LabelEncoder" => (&[By(encoded_type)], same_shape),
        "ArrayFeatureExtractor" => (SAME, extract_features),
        "OneHotEncoder" => {
            (
                F32,
                |cx| one([cx.dims(0)?, &[listed(cx, &["cats_int64s", "cats_strings"])?]].concat()),
            )
        }
        "FeatureVectorizer" => (F32, |cx| {
            let widths = cx.required("inputdimensions", Context::ints)?;
            one([rows(cx)?, widths.iter().fold(Dim::from(0), |sum, &width| sum + width)])
        }),
        "DictVectorizer" => (&[By(map_value_type)], |cx| {
            one([1.into(), listed(cx, &["int64_vocabulary", "string_vocabulary"])?])
        }),
        "CastMap" => (&[By(cast_map_type)], |cx| {
            let is_sparse = cx.text("map_form") == Some("SPARSE");
            one([
                1.into(),
                if is_sparse { cx.int("max_map").unwrap_or(1).into() } else { Dim::unknown() },
            ])
        }),
        "ZipMap" => (BY_RULE, |cx| {
            one(Container::Sequence { item: Container::Map.into(), length: rows(cx)?, items: None })
        }),
        "LinearRegressor" => (F32, |cx| one([rows(cx)?, cx.int("targets").unwrap_or(1).into()])),
        "SVMRegressor" => (F32, |cx| one([rows(cx)?, 1.into()])),
        "TreeEnsembleRegressor" => (F32, targets),
        "TreeEnsemble" => (SAME, targets),
        "TreeEnsembleClassifier" => (LABELS_AND_SCORES, |cx| classify(cx, classes(cx)?)),
        "LinearClassifier" => (LABELS_AND_SCORES, |cx| {
            // One set of coefficients scores two classes.
            let (sets, classes) = (listed(cx, &["intercepts"]).ok(), classes(cx)?);
            classify(cx, sets.filter(|sets| *sets != 1 || classes != 2).unwrap_or(classes))
        }),
        "SVMClassifier" => (LABELS_AND_SCORES, |cx| {
            // Without probabilities, more than three classes may be scored in pairs.
            let classes = classes(cx)?;
            let by_class = listed(cx, &["prob_a"]).is_ok() || classes == 2 || classes == 3;
            classify(cx, if by_class { classes } else { Dim::unknown() })
        }),
        _ => return None,
    })
}

/// The length of the first of these attributes that has entries.
fn listed(cx: &Context, names: &[&str]) -> Result<Dim, Fault> {
    let length = |name: &&str| match cx.attribute(name)? {
        Attribute::Ints(list) => Some(list.len()),
        Attribute::Floats(list) => Some(list.len()),
        Attribute::Strings(list) => Some(list.len()),
        _ => None,
    };
    cx.required(names[0], |_, _| {
        names.iter().filter_map(length).find(|&length| length > 0).map(size)
    })
}

/// The number of samples. A vector is one sample.
fn rows(cx: &Context) -> Result<Dim, Fault> {
    Ok(match cx.shape(0)?.dims() {
        Some([rows, _, ..]) => rows.clone(),
        Some(_) => 1.into(),
        None => Dim::unknown(),
    })
}

fn targets(cx: &Context) -> Outputs {
    one([rows(cx)?, cx.int("n_targets").map_or_else(Dim::unknown, Dim::from)])
}

fn classes(cx: &Context) -> Result<Dim, Fault> {
    listed(cx, &["classlabels_strings", "classlabels_ints", "classlabels_int64s"])
}

fn classify(cx: &Context, scores: Dim) -> Outputs {
    let rows = rows(cx)?;
    Ok(vec![Fact::from([rows.clone()]), [rows, scores].into()])
}

fn extract_features(cx: &Context) -> Outputs {
    let (_, outer) = cx.dims(0)?.split_last().known()?;
    let outer = if outer.is_empty() { &[1.into()] } else { outer };
    one([outer, &[cx.shape(1)?.dims().map_or_else(Dim::unknown, product)]].concat())
}

fn label_type(cx: &Context) -> Option<DType> {
    Some(if listed(cx, &["classlabels_strings"]).is_ok() { DType::String } else { DType::I64 })
}

fn other_label_type(cx: &Context) -> Option<DType> {
    Some(if cx.optional(0)?.dtype? == DType::String { DType::I64 } else { DType::String })
}

fn encoded_type(cx: &Context) -> Option<DType> {
    let lists = [
        ("values_strings", DType::String),
        ("values_int64s", DType::I64),
        ("values_floats", DType::F32),
    ];
    match cx.attribute("values_tensor").and_then(Attribute::as_tensor) {
        Some(values) => Some(values.dtype()),
        None if cx.opset() == 1 && cx.attribute("classes_strings").is_some() => {
            other_label_type(cx)
        }
        None => {
            lists.into_iter().find(|(name, _)| listed(cx, &[name]).is_ok()).map(|(_, dtype)| dtype)
        }
    }
}

fn map_value_type(cx: &Context) -> Option<DType> {
    match cx.node.input(0)?.declared_type()? {
        tensorhold_model::Type::Map { value, .. } => cx.declared(value).dtype,
        _ => None,
    }
}

fn cast_map_type(cx: &Context) -> Option<DType> {
    match cx.text("cast_to").unwrap_or("TO_FLOAT") {
        "TO_FLOAT" => Some(DType::F32),
        "TO_INT64" => Some(DType::I64),
        "TO_STRING" => Some(DType::String),
        _ => None,
    }
}
