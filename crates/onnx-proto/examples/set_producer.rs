//! Copies a model with a new producer name: `set_producer IN.onnx OUT.onnx NAME`.

use std::{env, error::Error, fs};

use tensorhold_onnx_proto::{Bytes, Message, ModelProto};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [input, output, name] = &arguments[..] else {
        return Err("usage: set_producer IN.onnx OUT.onnx NAME".into());
    };
    let mut model = ModelProto::decode(Bytes::from(fs::read(input)?))?;
    model.producer_name = Some(name.clone());
    Ok(fs::write(output, model.encode_to_vec())?)
}
