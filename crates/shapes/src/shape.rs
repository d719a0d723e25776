//! A shape whose rank may be unknown.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use tensorhold_model::Dim;

/// The dimensions of a tensor, or nothing if even its rank is unknown. Cheap to clone.
///
/// ```
/// use tensorhold_model::Dim;
/// use tensorhold_shapes::Shape;
///
/// assert_eq!(Shape::from([Dim::symbol("batch"), 3.into()]).to_string(), "[batch, 3]");
/// assert_eq!(Shape::unranked().to_string(), "?");
/// ```
#[derive(Clone, Debug)]
pub struct Shape(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// The mark lets the one-operator notation see that this very shape was passed along.
    Unranked(Option<NonZeroU32>),
    Ranked(Arc<[Dim]>),
}

impl Shape {
    /// A shape of unknown rank.
    pub const fn unranked() -> Shape {
        Shape(Repr::Unranked(None))
    }

    /// The shape of rank 0.
    pub fn scalar() -> Shape {
        Shape::from([])
    }

    /// A shape of this rank with a fresh unknown on each axis.
    pub fn unknown(rank: usize) -> Shape {
        (0..rank).map(|_| Dim::unknown()).collect()
    }

    pub(crate) fn marked_unranked(mark: NonZeroU32) -> Shape {
        Shape(Repr::Unranked(Some(mark)))
    }

    /// The dimensions, outermost first, if the rank is known.
    pub fn dims(&self) -> Option<&[Dim]> {
        match &self.0 {
            Repr::Unranked(_) => None,
            Repr::Ranked(dims) => Some(dims),
        }
    }

    /// The number of axes, if known.
    pub fn rank(&self) -> Option<usize> {
        self.dims().map(<[Dim]>::len)
    }

    /// Whether the rank is known and no dimension holds an unknown.
    pub fn is_resolved(&self) -> bool {
        self.dims().is_some_and(|dims| dims.iter().all(Dim::is_resolved))
    }

    /// Whether one is a clone of the other, which is more than being equal.
    pub(crate) fn is(&self, other: &Shape) -> bool {
        match (&self.0, &other.0) {
            (Repr::Ranked(a), Repr::Ranked(b)) => Arc::ptr_eq(a, b),
            (Repr::Unranked(a), Repr::Unranked(b)) => a.is_some() && a == b,
            _ => false,
        }
    }

    pub(crate) fn map(&self, change: impl FnMut(&Dim) -> Dim) -> Shape {
        self.dims().map_or_else(Shape::unranked, |dims| dims.iter().map(change).collect())
    }

    /// The dimensions, if all are numbers.
    pub(crate) fn extents(&self) -> Option<Vec<usize>> {
        self.dims()?.iter().map(extent).collect()
    }
}

pub(crate) fn extent(dim: &Dim) -> Option<usize> {
    dim.as_i64()?.try_into().ok()
}

pub(crate) fn size(count: usize) -> Dim {
    i64::try_from(count).map_or_else(|_| Dim::unknown(), Dim::from)
}

pub(crate) fn product<'a>(dims: impl IntoIterator<Item = &'a Dim>) -> Dim {
    // Numbers go first, so that they cost one product of formulas between them.
    let (mut number, mut formula) = (Dim::from(1), Dim::from(1));
    for dim in dims {
        let part = if dim.as_i64().is_some() { &mut number } else { &mut formula };
        *part = &*part * dim;
    }
    number * formula
}

impl Default for Shape {
    fn default() -> Shape {
        Shape::unranked()
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Shape) -> bool {
        self.is(other) || self.dims() == other.dims()
    }
}

impl FromIterator<Dim> for Shape {
    fn from_iter<I: IntoIterator<Item = Dim>>(dims: I) -> Shape {
        Shape(Repr::Ranked(dims.into_iter().collect()))
    }
}

impl From<Vec<Dim>> for Shape {
    fn from(dims: Vec<Dim>) -> Shape {
        Shape(Repr::Ranked(dims.into()))
    }
}

impl From<&[Dim]> for Shape {
    fn from(dims: &[Dim]) -> Shape {
        Shape(Repr::Ranked(dims.into()))
    }
}

impl<const N: usize> From<[Dim; N]> for Shape {
    fn from(dims: [Dim; N]) -> Shape {
        Shape(Repr::Ranked(dims.into()))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dims() {
            Some(dims) => write!(f, "{dims:?}"),
            None => f.write_str("?"),
        }
    }
}
