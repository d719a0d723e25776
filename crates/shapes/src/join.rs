//! What holds for a value that is either of two: the result of a branch, or a loop's variable.

use tensorhold_model::Dim;

use crate::element::Element;
use crate::fact::{Container, Fact};
use crate::shape::{Shape, size};

/// The most items of a sequence that are told apart.
pub(crate) const MAX_ITEMS: usize = 256;

/// Joins facts, remembering the unknowns that it made, since those already stand for any size.
#[derive(Default)]
pub(crate) struct Join {
    made: foldhash::HashSet<Dim>,
}

impl Join {
    /// What holds for both. Equal to `a` if `a` already covers `b`.
    pub fn facts(&mut self, a: &Fact, b: &Fact) -> Fact {
        match (a.container(), b.container()) {
            _ if a == b => a.clone(),
            (None, None) => {
                // Both have one type in a valid graph, so either may tell it.
                let dtype =
                    a.dtype.or(b.dtype).filter(|dtype| b.dtype.is_none_or(|other| other == *dtype));
                Fact::tensor(dtype, self.shapes(&a.shape, &b.shape)).with_values(|_| {
                    let pairs = a.values()?.iter().zip(b.values()?);
                    Some(
                        pairs
                            .map(|(x, y)| if x == y { x.clone() } else { Element::Unknown })
                            .collect(),
                    )
                })
            }
            (Some(Container::Optional { content, present }), _) => {
                let (other, other_present) = b.as_optional();
                let content = match (present, other_present) {
                    (Some(false), _) => other.clone(),
                    (_, Some(false)) => content.clone(),
                    _ => self.facts(content, other),
                };
                Container::Optional {
                    content,
                    present: present.filter(|_| *present == other_present),
                }
                .into()
            }
            (_, Some(Container::Optional { .. })) => self.facts(b, a),
            (
                Some(Container::Sequence { item, length, .. }),
                Some(Container::Sequence { item: other, length: n, .. }),
            ) => {
                let item = if *length == 0 {
                    other.clone()
                } else if *n == 0 {
                    item.clone()
                } else {
                    self.facts(item, other)
                };
                Container::Sequence { item, length: self.dims(length, n), items: None }.into()
            }
            _ => Fact::UNKNOWN,
        }
    }

    fn shapes(&mut self, a: &Shape, b: &Shape) -> Shape {
        match (a.dims(), b.dims()) {
            (Some(a), Some(b)) if a.len() == b.len() => {
                a.iter().zip(b).map(|(a, b)| self.dims(a, b)).collect()
            }
            _ => Shape::unranked(),
        }
    }

    fn dims(&mut self, a: &Dim, b: &Dim) -> Dim {
        if a == b || self.made.contains(a) {
            return a.clone();
        }
        let either = Dim::unknown();
        self.made.insert(either.clone());
        either
    }
}

impl Fact {
    /// The sequence of these items. `empty` describes the items that it lacks, if it has none.
    pub(crate) fn sequence(items: Vec<Fact>, empty: &Fact) -> Fact {
        let mut join = Join::default();
        let item = items
            .iter()
            .cloned()
            .reduce(|all, item| join.facts(&all, &item))
            .unwrap_or_else(|| empty.clone());
        Container::Sequence {
            item,
            length: size(items.len()),
            items: (items.len() <= MAX_ITEMS
                && items.iter().all(|item| item.container().is_none()))
            .then_some(items),
        }
        .into()
    }

    /// The content and presence of an optional. Any other known value counts as one that is present.
    pub(crate) fn as_optional(&self) -> (&Fact, Option<bool>) {
        match self.container() {
            Some(Container::Optional { content, present }) => (content, *present),
            _ => (self, (*self != Fact::UNKNOWN).then_some(true)),
        }
    }
}
