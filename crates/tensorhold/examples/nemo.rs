//! Shows a NeMo model's config, tokenizer and weights: `nemo MODEL.nemo`.

use std::{env, error::Error};

use tensorhold::NemoConfig;

fn main() -> Result<(), Box<dyn Error>> {
    let model = tensorhold::open(env::args().nth(1).ok_or("usage: nemo MODEL.nemo")?)?;

    let config = NemoConfig::of(&model).ok_or("the model has no config")?;
    println!("class: {:?}", config.class());
    println!("sample rate: {:?}", config.sample_rate());

    // A file in the archive is found by the config key that refers to it.
    let tokenizer = model.asset("tokenizer.model_path")?;
    println!("tokenizer: {:?}, {} bytes", tokenizer.plain_name(), tokenizer.to_bytes()?.len());

    for (name, tensor) in model.tensors() {
        let values = tensor.to_f32()?;
        println!("{name:?}: {:?}, starts {:?}", tensor.shape(), &values[..values.len().min(3)]);
    }
    Ok(())
}
