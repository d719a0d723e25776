//! Sentence embeddings in candle, straight from the ONNX file of Xenova/all-MiniLM-L6-v2.
//! Prints one JSON array for each sentence.

use std::{env, fs};

use anyhow::{Error, Result, bail};
use candle_core::{DType, Device, Tensor};
use candle_transformers::models::bert::{BertModel, Config};
use tensorhold::candle::Weights;
use tokenizers::{EncodeOptions, Override};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [model, config, tokenizer, sentences @ ..] = &arguments[..] else {
        bail!("usage: embeddings MODEL.onnx CONFIG.json TOKENIZER.json SENTENCE...");
    };
    let config: Config = serde_json::from_slice(&fs::read(config)?)?;
    let tokenizer = tokenizers::from_file(tokenizer).map_err(Error::msg)?;
    let mut unpadded = EncodeOptions::default();
    unpadded.padding = Override::Off;

    let weights = Weights::new(&tensorhold::open(model)?)?;
    let bert = weights.load(DType::F32, &Device::Cpu, |vb| BertModel::load(vb, &config))?;
    eprintln!("{}", weights.report());

    for sentence in sentences {
        let tokens = tokenizer.encode(&**sentence, &unpadded).wait().map_err(Error::msg)?;
        let ids = Tensor::new(tokens[0].ids(), &bert.device)?.unsqueeze(0)?;
        let mean = bert.forward(&ids, &ids.zeros_like()?, None)?.squeeze(0)?.mean(0)?;
        let unit = mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?;
        println!("{:?}", unit.to_vec1::<f32>()?);
    }
    Ok(())
}
