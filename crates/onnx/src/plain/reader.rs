//! A whole model.

use std::path::Path;

use tensorhold_model::{F32Tensors, Format, Model, ModelBuilder, load_f32};
use tensorhold_tensor::{Input, Options, Placeholder, Result, ResultExt, Tensor};
use tensorhold_wire::Wire;

use crate::header::Header;
use crate::listing::Listing;
use crate::{OnnxDataType, OnnxMetadata, OnnxTensor};

/// The initializers of an ONNX model's main graph, and its metadata.
///
/// Every tensor is checked on opening, so that nothing can fail afterwards: an absent data file
/// or an unknown element type is an error. Unlike for [`read`](crate::read), input with no graph
/// is a model with no tensors.
///
/// ```
/// use tensorhold_onnx::{OnnxDataType, OnnxReader};
///
/// // IR version 8, and one initializer: `w`, the two int8 values 3 and -1.
/// let reader = OnnxReader::from_bytes(b"\x08\x08\x3a\x0d\x2a\x0b\x08\x02\x10\x03\x42\x01w\x4a\x02\x03\xff")?;
/// assert_eq!(reader.metadata().ir_version, 8);
/// assert_eq!(reader.tensors()[0].data_type, OnnxDataType::Int8);
/// assert_eq!(reader.to_f32_tensors()["w"], (vec![3.0, -1.0], vec![2]));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OnnxReader {
    metadata: OnnxMetadata,
    tensors: Vec<OnnxTensor>,
    warnings: Vec<String>,
}

impl OnnxReader {
    /// Reads a copy of a model in memory. It cannot have external data.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_input(&Input::from_region(bytes.to_vec(), &Options::default()))
    }

    /// Maps a model's file and its external data. [`Options::memory_map`] says what a map assumes.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let input = Input::open(path, &Options::default())?;
        Self::from_input(&input).in_file(input.name())
    }

    fn from_input(input: &Input) -> Result<Self> {
        let file = input.require_file()?;
        if !file.is_empty() {
            Placeholder::refuse(file)?;
        }
        let mut wire = Wire::new(file)?;
        let header = Header::read(&mut wire)?;
        let mut model = ModelBuilder::new(Format::Onnx, input);
        let mut listing = Listing::new(input, &mut wire, &mut model);
        listing.initializers(&header.graph)?;
        listing.finish();
        let model = model.finish();
        Ok(Self {
            metadata: header.metadata,
            tensors: plain_tensors(&model)?,
            warnings: model.warnings().to_vec(),
        })
    }

    /// The main graph's initializers, in the file's order. A sparse one is dense here.
    pub fn tensors(&self) -> &[OnnxTensor] {
        &self.tensors
    }

    /// What the model says about itself.
    pub fn metadata(&self) -> &OnnxMetadata {
        &self.metadata
    }

    /// What was odd about the file, but did not keep it from opening.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The values and shape of each tensor by name, converted in parallel.
    ///
    /// Only strings and complex tensors are left out.
    ///
    /// # Panics
    ///
    /// If there is not enough memory.
    pub fn to_f32_tensors(&self) -> F32Tensors {
        let load = || {
            let real = self.tensors.iter().filter(|tensor| tensor.data_type.dtype().is_real());
            let dense = |it: &OnnxTensor| {
                Tensor::dense(it.data_type.dtype(), &it.shape, it.raw_data.clone().into())
            };
            let tensors = real.clone().map(dense).collect::<Result<Vec<_>>>()?;
            load_f32(real.map(|tensor| tensor.name.as_str()).zip(&tensors))
        };
        load().unwrap_or_else(|error| panic!("{error}"))
    }
}

fn plain_tensors(model: &Model) -> Result<Vec<OnnxTensor>> {
    let to_decode = model
        .tensors()
        .filter(|(_, tensor)| tensor.as_bytes().is_none())
        .map(|(_, tensor)| tensor.byte_len());
    model.input().options().threads.map(
        model.tensors(),
        to_decode.fold(0, u64::saturating_add),
        |(name, tensor)| {
            let (name, shape, data_type) = (
                name.to_owned(),
                tensor.shape().to_vec(),
                OnnxDataType::from_dtype(tensor.dtype()),
            );
            Ok(OnnxTensor { name, shape, data_type, raw_data: tensor.to_bytes()? })
        },
    )
}
