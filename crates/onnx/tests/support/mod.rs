//! Small models, built with prost or byte by byte.

#![allow(dead_code, reason = "each test file uses a part")]

use tensorhold_model::Model;
use tensorhold_onnx_proto::{
    GraphProto, ModelProto, OperatorSetIdProto, StringStringEntryProto, TensorProto,
};
use tensorhold_tensor::{Input, Options, Result};

pub const OPSET: &[u8] = b"\x42\x02\x10\x15";

pub fn read(file: Vec<u8>) -> Result<Model> {
    tensorhold_onnx::read(&Input::from_region(file, &Options::default()))
}

pub fn le(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn field(number: u32, payload: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &payload.to_vec(), &mut bytes);
    bytes
}

/// A file whose initializers are these encoded tensors.
pub fn file_of(tensors: &[Vec<u8>]) -> Vec<u8> {
    let graph: Vec<u8> = tensors.iter().flat_map(|tensor| field(5, tensor)).collect();
    [b"\x08\x0a", &field(7, &graph)[..], OPSET].concat()
}

pub fn model_of(graph: GraphProto) -> ModelProto {
    let opset_import =
        vec![OperatorSetIdProto { domain: Some("ai.onnx".into()), version: Some(21) }];
    ModelProto { ir_version: Some(10), graph: Some(graph), opset_import, ..Default::default() }
}

/// A tensor with no data.
pub fn bare(name: &str, data_type: i32, dims: &[i64]) -> TensorProto {
    TensorProto {
        name: Some(name.into()),
        data_type: Some(data_type),
        dims: dims.to_vec(),
        ..Default::default()
    }
}

pub fn floats(name: &str, values: &[f32]) -> TensorProto {
    TensorProto { raw_data: Some(le(values).into()), ..bare(name, 1, &[values.len() as i64]) }
}

pub fn external(name: &str, dims: &[i64], entries: &[(&str, &str)]) -> TensorProto {
    let entry = |&(key, value): &(&str, &str)| StringStringEntryProto {
        key: Some(key.into()),
        value: Some(value.into()),
    };
    TensorProto {
        data_location: Some(1),
        external_data: entries.iter().map(entry).collect(),
        ..bare(name, 1, dims)
    }
}
