//! Prints a column of a headerless file of f16 values, as f32: `raw_matrix FILE ROWS COLUMNS COLUMN`.

use std::{env, error::Error};

use tensorhold_tensor::{DType, Input, Options, Tensor};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [path, rows, columns, column] = &arguments[..] else {
        return Err("usage: raw_matrix FILE ROWS COLUMNS COLUMN".into());
    };
    let input = Input::open(path, &Options::default())?;
    let bytes = input.file().ok_or("that is a folder")?.clone();
    let matrix = Tensor::dense(DType::F16, &[rows.parse()?, columns.parse()?], bytes)?;

    // Nothing has been read so far, and now only this column is.
    let column: usize = column.parse()?;
    println!("{:?}", matrix.narrow(1, column..column.saturating_add(1))?.to_f32()?);
    Ok(())
}
