//! Tensors whose bytes are in other files.

use std::collections::HashMap;

use tensorhold_tensor::{
    DType, Error, Input, Placeholder, Region, Result, ResultExt, Tensor, normalize_path,
};
use tensorhold_wire::{Span, Wire};

use crate::header::entry;

/// The data files of one model, each opened once.
pub(crate) struct DataFiles<'a> {
    input: &'a Input,
    opened: HashMap<String, Result<Region>>,
    sums: HashMap<String, Result<String>>,
}

impl<'a> DataFiles<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, opened: HashMap::new(), sums: HashMap::new() }
    }

    /// The tensor that these `external_data` entries point at.
    ///
    /// People open graphs without their data, so a fault of the data file only makes the tensor unreadable.
    pub fn tensor(
        &mut self,
        wire: &mut Wire,
        entries: &[Span],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Tensor> {
        let needed = Tensor::bytes_needed(dtype, shape)?;
        let (mut location, mut offset, mut length) = (String::new(), 0, needed);
        let mut checksum = None;
        for &message in entries {
            let (key, value) = entry(wire, message)?;
            let number = || {
                let invalid = |_| {
                    Error::malformed(format_args!(
                        "the external data's {key}, \"{value}\", is not a count of bytes"
                    ))
                };
                value.trim().parse::<u64>().map_err(invalid)
            };
            match key.as_str() {
                "location" => location = normalize_path(&value)?,
                "offset" => offset = number()?,
                "length" => length = number()?,
                "checksum" if self.input.options().verify_checksums => checksum = Some(value),
                _ => {}
            }
        }
        if location.is_empty() {
            return Err(Error::malformed("its data is external, but has no location"));
        }
        Tensor::check_size(dtype, shape, length)?;
        if needed == 0 {
            return Tensor::dense(dtype, shape, Vec::new().into());
        }
        let data = self.open(location).cloned().and_then(|file| {
            let data = file.slice(offset, needed).in_file(file.name())?;
            checksum
                .map_or(Ok(()), |checksum| self.verify(&file, &data, &checksum))
                .in_file(file.name())?;
            Ok(data)
        });
        match data {
            Ok(data) => Tensor::dense(dtype, shape, data),
            Err(error) => Ok(Tensor::unreadable(dtype, shape, error)),
        }
    }

    /// The standard says that the sum is the whole file's; some writers give the tensor's own.
    fn verify(&mut self, file: &Region, data: &Region, expected: &str) -> Result<()> {
        let of_file = self.sums.entry(file.name().into()).or_insert_with(|| sha1(file)).clone()?;
        if of_file.eq_ignore_ascii_case(expected) || sha1(data)?.eq_ignore_ascii_case(expected) {
            return Ok(());
        }
        Err(Error::malformed(format_args!(
            "the data is damaged: its checksum is {of_file}, and should be {expected}"
        )))
    }

    fn open(&mut self, location: String) -> Result<&Region> {
        let open = |location: &String| {
            let file = self.input.folder().open(location)?;
            Placeholder::refuse(&file).in_file(file.name())?;
            Ok(file)
        };
        self.opened.entry(location).or_insert_with_key(open).as_ref().map_err(Error::clone)
    }
}

fn sha1(bytes: &Region) -> Result<String> {
    const PIECE: u64 = 1 << 20;
    let (mut sum, mut scratch) = (sha1_smol::Sha1::new(), Vec::new());
    for start in (0..bytes.len()).step_by(PIECE as usize) {
        sum.update(bytes.view(start, PIECE.min(bytes.len() - start) as usize, &mut scratch)?);
    }
    Ok(sum.digest().to_string())
}

/// Whether these bytes are a true `external_data` entry.
pub(crate) fn is_entry(wire: &mut Wire, message: Span) -> bool {
    const KEYS: [&str; 5] = ["location", "offset", "length", "checksum", "basepath"];
    const LONGEST: u64 = 64 << 10;
    message.len() <= LONGEST
        && entry(wire, message).is_ok_and(|(key, _)| KEYS.contains(&key.as_str()))
}
