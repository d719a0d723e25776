//! The plain interface: a model's initializers as structs with public fields.

mod reader;
mod tensor;

pub use reader::OnnxReader;
pub use tensor::{OnnxTensor, f16_to_f32};
