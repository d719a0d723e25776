//! What is known of one value.

use std::fmt;
use std::sync::Arc;

use tensorhold_model::Dim;
use tensorhold_tensor::{DType, Tensor};

use crate::element::Element;
use crate::shape::{Shape, size};

/// The most elements that a tensor may have for inference to read, compute or carry its values.
const MAX_FOLDED_ELEMENTS: usize = 256;

/// Stored floats decide shapes only as scales and bounds. Longer ones are weights, and stay unread.
const MAX_READ_FLOATS: usize = 16;

/// What is known of one value of a graph. The default knows nothing. Cheap to clone.
///
/// ```
/// use tensorhold_model::Dim;
/// use tensorhold_shapes::Fact;
/// use tensorhold_tensor::DType;
///
/// let logits = Fact::tensor(DType::F32, [Dim::symbol("batch"), 10.into()]);
/// assert_eq!(logits.to_string(), "f32[batch, 10]");
/// assert!(logits.is_resolved());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fact {
    pub(crate) dtype: Option<DType>,
    pub(crate) shape: Shape,
    /// Row-major, and as many as the shape, which is then all numbers, holds.
    values: Option<Arc<[Element]>>,
    container: Option<Arc<Container>>,
}

/// A value that is not a tensor.
#[derive(Clone, Debug, PartialEq)]
pub enum Container {
    /// A list of values.
    Sequence {
        /// What holds for every item. An unknown in it may stand for another size in each.
        item: Fact,
        /// How many items there are.
        length: Dim,
        /// Each item, where the length is a small number and they are told apart.
        items: Option<Vec<Fact>>,
    },
    /// A value that may be absent.
    Optional {
        /// The value, when it is there.
        content: Fact,
        /// Whether it is there, if that is known.
        present: Option<bool>,
    },
    /// A table of keys and values.
    Map,
}

impl Fact {
    pub(crate) const UNKNOWN: Fact =
        Fact { dtype: None, shape: Shape::unranked(), values: None, container: None };

    /// A tensor of this type, or `None` for an unknown one, and this shape.
    pub fn tensor(dtype: impl Into<Option<DType>>, shape: impl Into<Shape>) -> Fact {
        Fact { dtype: dtype.into(), shape: shape.into(), values: None, container: None }
    }

    /// The element type of a tensor, if known.
    pub fn dtype(&self) -> Option<DType> {
        self.dtype
    }

    /// The shape of a tensor. A container's is unranked.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The sequence, optional or map that this is, if it is known not to be a tensor.
    pub fn container(&self) -> Option<&Container> {
        self.container.as_deref()
    }

    /// The elements of a small integer tensor in row-major order, with `None` for each that is unknown.
    pub fn integers(&self) -> Option<Vec<Option<Dim>>> {
        Some(self.elements()?.iter().map(Element::to_dim).collect())
    }

    /// Whether the type and every dimension are known, as numbers or as formulas of the inputs' sizes.
    pub fn is_resolved(&self) -> bool {
        match self.container() {
            None => self.dtype.is_some() && self.shape.is_resolved(),
            Some(Container::Sequence { items: Some(items), .. }) => {
                items.iter().all(Fact::is_resolved)
            }
            Some(Container::Sequence { item, length, .. }) => {
                item.is_resolved() && length.is_resolved()
            }
            Some(Container::Optional { content, .. }) => content.is_resolved(),
            Some(Container::Map) => true,
        }
    }

    /// A stored tensor, with its values if it is small and can be read.
    pub(crate) fn of_tensor(tensor: &Tensor) -> Fact {
        let fact = Fact::tensor(
            tensor.dtype(),
            tensor.shape().iter().map(|&extent| size(extent)).collect::<Shape>(),
        );
        fact.with_values(|count| match tensor.dtype() {
            DType::I64 | DType::I32 | DType::I16 | DType::I8 | DType::Bool => {
                Some(tensor.to_vec::<i64>().ok()?.into_iter().map(Element::from).collect())
            }
            DType::F64 | DType::F32 | DType::F16 | DType::BF16 if count <= MAX_READ_FLOATS => {
                Some(tensor.to_vec::<f64>().ok()?.into_iter().map(Element::Real).collect())
            }
            _ => None,
        })
    }

    pub(crate) fn of_scalar(value: impl Into<Element>) -> Fact {
        Fact::from(Shape::scalar()).with_values(|_| Some(vec![value.into()]))
    }

    pub(crate) fn of_vector(values: impl ExactSizeIterator<Item = impl Into<Element>>) -> Fact {
        Fact::tensor(None, [size(values.len())])
            .with_values(|_| Some(values.map(Into::into).collect()))
    }

    pub(crate) fn typed(self, dtype: Option<DType>) -> Fact {
        Fact { dtype, ..self }
    }

    /// The same elements in another shape.
    pub(crate) fn reshaped(&self, shape: impl Into<Shape>) -> Fact {
        let mut fact = Fact::tensor(self.dtype, shape);
        fact.values = self.values.clone().filter(|values| fact.small_count() == Some(values.len()));
        fact
    }

    /// Attaches what `compute` makes of the element count. It is called only for a small tensor.
    pub(crate) fn with_values(
        mut self,
        compute: impl FnOnce(usize) -> Option<Vec<Element>>,
    ) -> Fact {
        let useful = |values: &[Element]| values.iter().any(|value| *value != Element::Unknown);
        let values = self
            .small_count()
            .and_then(|count| compute(count).filter(|values| values.len() == count));
        self.values = values.filter(|values| useful(values)).map(Arc::from);
        self
    }

    pub(crate) fn values(&self) -> Option<&[Element]> {
        self.values.as_deref()
    }

    /// The elements of a small tensor, even if none is known.
    pub(crate) fn elements(&self) -> Option<Arc<[Element]>> {
        self.values
            .clone()
            .or_else(|| Some(std::iter::repeat_n(Element::Unknown, self.small_count()?).collect()))
    }

    /// The one element of a tensor that has one.
    pub(crate) fn only_value(&self) -> &Element {
        match self.values() {
            Some([value]) => value,
            _ => &Element::Unknown,
        }
    }

    fn small_count(&self) -> Option<usize> {
        let small = |count: &usize| *count <= MAX_FOLDED_ELEMENTS;
        let mut extents =
            self.shape.dims()?.iter().map(|dim| crate::shape::extent(dim).filter(small));
        // An empty axis does not excuse the others, which loops still walk.
        let (mut walked, mut empty) = (1, false);
        extents.try_for_each(|extent| {
            empty |= extent? == 0;
            walked = Some(walked * extent?.max(1)).filter(small)?;
            Some(())
        })?;
        Some(if empty { 0 } else { walked })
    }

    /// Applies `change` to every dimension and symbolic element that holds an unknown.
    pub(crate) fn map_unknowns(&mut self, change: &mut dyn FnMut(&Dim) -> Dim) {
        let mut apply = |dim: &Dim| if dim.is_resolved() { dim.clone() } else { change(dim) };
        if self.shape.rank().is_some() && !self.shape.is_resolved() {
            self.shape = self.shape.map(&mut apply);
        }
        if let Some(values) =
            self.values.as_mut().filter(|values| values.iter().any(Element::holds_unknown_size))
        {
            let changed = |value: &Element| match value {
                Element::Integer(dim) => Element::Integer(apply(dim)),
                other if other.holds_unknown_size() => Element::Unknown,
                other => other.clone(),
            };
            *values = values.iter().map(changed).collect();
        }
        match self.container.as_mut().map(Arc::make_mut) {
            Some(Container::Sequence { item, length, items }) => {
                *length = apply(length);
                items.iter_mut().flatten().chain([item]).for_each(|item| item.map_unknowns(change));
            }
            Some(Container::Optional { content, .. }) => content.map_unknowns(change),
            Some(Container::Map) | None => {}
        }
    }

    /// This fact with new unknowns, for another instance of a value that varies.
    pub(crate) fn refreshed(&self) -> Fact {
        let mut fact = self.clone();
        if fact.holds_unknown_size() {
            fact.values = None;
        }
        fact.map_unknowns(&mut |_| Dim::unknown());
        fact
    }

    /// Whether an element is a formula of an unknown size.
    pub(crate) fn holds_unknown_size(&self) -> bool {
        self.values().is_some_and(|values| values.iter().any(Element::holds_unknown_size))
    }

    /// How many containers are nested here.
    pub(crate) fn depth(&self) -> usize {
        match self.container() {
            Some(
                Container::Sequence { item: inner, .. }
                | Container::Optional { content: inner, .. },
            ) => 1 + inner.depth(),
            Some(Container::Map) => 1,
            None => 0,
        }
    }
}

impl<S: Into<Shape>> From<S> for Fact {
    /// A tensor of this shape and an unknown type.
    fn from(shape: S) -> Fact {
        Fact::tensor(None, shape)
    }
}

impl From<Container> for Fact {
    fn from(container: Container) -> Fact {
        Fact { container: Some(Arc::new(container)), ..Fact::UNKNOWN }
    }
}

/// Prints `f32[batch, 3]`, with `?` for an unknown type and `[...]` for an unknown rank.
impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.container() {
            Some(Container::Sequence { item, length, .. }) => {
                write!(f, "sequence({item}, {length})")
            }
            Some(Container::Optional { content, .. }) => write!(f, "optional({content})"),
            Some(Container::Map) => f.write_str("map"),
            None => {
                match self.dtype {
                    Some(dtype) => write!(f, "{dtype}")?,
                    None => f.write_str("?")?,
                }
                if self.shape.rank().is_some() { self.shape.fmt(f) } else { f.write_str("[...]") }
            }
        }
    }
}
