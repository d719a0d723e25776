//! An opened model.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use tensorhold_tensor::{DType, Error, ErrorKind, Input, Result, ResultExt, Tensor, load_all};

use crate::{Asset, Format, Graph, Metadata, near_names};

/// Values and shapes by tensor name.
pub type F32Tensors = HashMap<String, (Vec<f32>, Vec<usize>)>;

pub(crate) type Lowering = Box<dyn Fn(&Model) -> Result<Graph> + Send + Sync>;

/// A model file of any format: named tensors, and whatever else the file holds.
///
/// Opening has read only headers. The model can be shared among threads, and its tensors stay
/// usable after it is dropped. See the [crate] docs for an example.
pub struct Model {
    pub(crate) format: Format,
    pub(crate) input: Input,
    pub(crate) tensors: IndexMap<Arc<str>, Tensor, foldhash::fast::RandomState>,
    pub(crate) metadata: Metadata,
    pub(crate) assets: Vec<Asset>,
    pub(crate) warnings: Vec<String>,
    /// Where those of unreadable tensors start. They come last.
    pub(crate) first_fault: usize,
    pub(crate) summary: Vec<(String, String)>,
    pub(crate) details: Option<Box<dyn Any + Send + Sync>>,
    pub(crate) graph: Option<(OnceLock<Result<Graph>>, Lowering)>,
}

impl Model {
    /// The format that it was read from.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The file or folder that it was read from.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Every tensor with its name, in the file's order.
    pub fn tensors(
        &self,
    ) -> impl ExactSizeIterator<Item = (&str, &Tensor)> + DoubleEndedIterator + Clone {
        self.tensors.iter().map(|(name, tensor)| (&**name, tensor))
    }

    /// The tensor of this name, or an error that suggests near names.
    pub fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.get(name)
            .ok_or_else(|| self.no_such("tensor", name, self.tensors().map(|(name, _)| name)))
    }

    /// The tensor of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&Tensor> {
        self.tensors.get(name)
    }

    /// The tensor at this place in [`tensors`](Self::tensors).
    pub fn tensor_at(&self, index: usize) -> Option<&Tensor> {
        self.tensors.get_index(index).map(|(_, tensor)| tensor)
    }

    /// Every real-valued tensor, copied out as `f32`, in parallel.
    ///
    /// Only strings and complex tensors are left out. A tensor that cannot be read is an error.
    pub fn to_f32_tensors(&self) -> Result<F32Tensors> {
        load_f32(self.tensors())
    }

    /// The plain values beside the tensors.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The files that come with the weights.
    pub fn assets(&self) -> &[Asset] {
        &self.assets
    }

    /// The asset with this path, config key or plain name, or an error that suggests near ones.
    pub fn asset(&self, name: &str) -> Result<&Asset> {
        let by_path = self.assets.iter().find(|asset| asset.name() == name);
        let by_key = || self.assets.iter().find(|asset| asset.keys().iter().any(|key| key == name));
        let by_plain_name = || match self
            .assets
            .iter()
            .filter(|it| it.plain_name() == name)
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only),
            _ => None,
        };
        let names = self
            .assets
            .iter()
            .flat_map(|asset| asset.keys().iter().map(String::as_str).chain([asset.name()]));
        by_path
            .or_else(by_key)
            .or_else(by_plain_name)
            .ok_or_else(|| self.no_such("asset", name, names))
    }

    /// What was odd about the file, but did not keep it from opening.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The [warnings](Self::warnings) less those of unreadable tensors, which [`Tensor::fault`] gives as errors.
    pub fn warnings_without_faults(&self) -> &[String] {
        &self.warnings[..self.first_fault]
    }

    /// The few facts that a person wants first, as labels and texts.
    pub fn summary(&self) -> &[(String, String)] {
        &self.summary
    }

    /// What the format's reader knows beyond all this, if it is a `T`. Each reader's docs name its type.
    pub fn details<T: Any>(&self) -> Option<&T> {
        self.details.as_ref()?.downcast_ref()
    }

    /// The graph, if the format has one. It is decoded on first use.
    pub fn graph(&self) -> Result<Option<&Graph>> {
        let Some((graph, lower)) = &self.graph else { return Ok(None) };
        graph
            .get_or_init(|| lower(self).in_file(self.input.name()))
            .as_ref()
            .map(Some)
            .map_err(Error::clone)
    }

    fn no_such<'a>(
        &self,
        what: &'static str,
        name: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Error {
        Error::from(ErrorKind::NoSuchName {
            what,
            name: name.into(),
            near: near_names(name, names),
        })
        .in_file(self.input.name())
    }
}

/// As [`Model::to_f32_tensors`], for some of a model's tensors.
///
/// ```
/// let bias = tensorhold_tensor::Tensor::from_vec(&[2], vec![1_i8, 2])?;
/// assert_eq!(tensorhold_model::load_f32([("bias", &bias)])?["bias"], (vec![1.0, 2.0], vec![2]));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
pub fn load_f32<'a>(
    tensors: impl IntoIterator<Item = (&'a str, &'a Tensor)>,
) -> Result<F32Tensors> {
    let may_be_real = |(_, tensor): &(&str, &Tensor)| {
        tensor.dtype().is_real() || tensor.dtype() == DType::Unknown
    };
    let (names, tensors): (Vec<_>, Vec<_>) = tensors.into_iter().filter(may_be_real).unzip();
    let shapes = tensors.iter().map(|tensor| tensor.shape().to_vec());
    Ok(names
        .into_iter()
        .map(String::from)
        .zip(load_all(&tensors)?.into_iter().zip(shapes))
        .collect())
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({}, {:?}, {} tensors)", self.format, self.input.name(), self.tensors.len())
    }
}
