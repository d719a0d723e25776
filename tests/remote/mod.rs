//! Models at addresses, against servers that these tests start on loopback.

mod clouds;
mod hub;
pub mod server;
mod web;

use tensorhold::Model;

use crate::support::{Desk, floats};

const SECRET: &str = "5ecretT0ken";
const SIDE: usize = 1024;

/// A safetensors file whose `matrix` of 4 MiB counts up from `first`.
fn counting(first: usize) -> Vec<u8> {
    let (desk, side) = (Desk::new(), SIDE as i64);
    desk.write_onnx("in.onnx", vec![floats("matrix", &[side, side], &counted(first))]);
    desk.ok("convert in.onnx out.safetensors");
    desk.read("out.safetensors")
}

fn counted(first: usize) -> Vec<f32> {
    (first..first + SIDE * SIDE).map(|value| value as f32).collect()
}

fn matrix_of(model: tensorhold::Result<Model>) -> tensorhold::Result<Vec<f32>> {
    model?.tensor("matrix")?.to_f32()
}

/// An ONNX model whose tensor `w` has two floats in the file at `location`.
fn pointing_to(location: &str) -> Vec<u8> {
    let mut tensor = floats("w", &[2], &[]);
    (tensor.raw_data, tensor.data_location) = (None, Some(1));
    tensor.external_data.push(tensorhold_onnx_proto::StringStringEntryProto {
        key: Some("location".into()),
        value: Some(location.into()),
    });
    let desk = Desk::new();
    desk.write_onnx("model.onnx", vec![tensor]);
    desk.read("model.onnx")
}

#[track_caller]
fn assert_refused<T>(outcome: tensorhold::Result<T>, parts: &[&str]) {
    let error = outcome.map(drop).unwrap_err();
    crate::support::assert_has(&error.to_string(), parts);
    assert!(!format!("{error} {error:?}").contains(SECRET), "{error:?}");
}
