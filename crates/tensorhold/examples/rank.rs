//! Reads one rank's share of the rows of every tensor, and fetches no more than that:
//! `rank s3://bucket/model.safetensors RANK RANKS`. The `AWS_*` variables say how to reach the store.

use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, rank, ranks] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: rank ADDRESS RANK RANKS".into());
    };
    let (rank, ranks): (usize, usize) = (rank.parse()?, ranks.parse()?);
    let model = tensorhold::open(address)?;

    // A share is only a view. `narrow` takes one along any other axis.
    let mut shares = Vec::new();
    for (_, tensor) in model.tensors() {
        shares.push(match tensor.shape().first() {
            Some(rows) => tensor.rows(rows * rank / ranks..rows * (rank + 1) / ranks)?,
            None => tensor.clone(),
        });
    }
    let values: Vec<Vec<f32>> = tensorhold::load_all(&Vec::from_iter(&shares))?;

    for ((name, _), values) in model.tensors().zip(values) {
        let bits = values.iter().fold(0_u32, |sum, value| sum.wrapping_add(value.to_bits()));
        println!("{name}\t{} values\tchecksum {bits}", values.len());
    }
    Ok(())
}
