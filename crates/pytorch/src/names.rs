//! Finding every tensor in a pickle, under the path that leads to it.

use std::collections::VecDeque;
use std::vec;

use tensorhold_tensor::{Limits, Result};

use crate::budget::{Budget, TENSOR_COST};
use crate::pickle::{Pickle, Value};
use crate::rebuild::is_tensor;
use crate::tree::{Child, children, extend_path};

/// Calls `found` with each tensor's path and value, in the file's order. Paths start with `prefix`.
///
/// A tensor that two paths reach is found under both; a path that runs in a circle is not followed.
/// Last come the tensors that only [incidental](Child::incidental) paths reach, once each.
pub(crate) fn for_each_tensor(
    pickle: &Pickle,
    prefix: &str,
    budget: &Budget,
    limits: &Limits,
    found: impl FnMut(&str, Value) -> Result<()>,
) -> Result<()> {
    let marks = mark_holders(pickle, budget)?;
    let mut walk = Walk { pickle, budget, marks, incidental: VecDeque::new(), found };
    walk.every_path(prefix, limits)?;
    walk.shortest_incidental_paths()
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    /// Neither a tensor nor on the way to one.
    Barren,
    Unvisited,
    OnPath,
    Visited,
}

/// Marks, by identity, what leads to a tensor. Settings are often deep and full of cycles, and this
/// keeps the walk out of them.
fn mark_holders(pickle: &Pickle, budget: &Budget) -> Result<Vec<Mark>> {
    let mut reached = vec![false; pickle.identities()];
    let (mut holders, mut child_to_parent) = (Vec::new(), Vec::new());
    let mut pending = Vec::from_iter(pickle.identity(pickle.root).map(|id| (pickle.root, id)));
    while let Some((value, id)) = pending.pop() {
        if std::mem::replace(&mut reached[id], true) {
            continue;
        }
        if is_tensor(pickle, value) {
            holders.push(id);
        }
        for child in children(pickle, value, budget)? {
            if let Some(child_id) = pickle.identity(child.value) {
                child_to_parent.push((child_id, id));
                pending.push((child.value, child_id));
            }
        }
    }

    child_to_parent.sort_unstable();
    let mut marks = vec![Mark::Barren; reached.len()];
    while let Some(id) = holders.pop() {
        if std::mem::replace(&mut marks[id], Mark::Unvisited) == Mark::Barren {
            let edges =
                &child_to_parent[child_to_parent.partition_point(|&(child, _)| child < id)..];
            holders.extend(
                edges.iter().take_while(|&&(child, _)| child == id).map(|&(_, parent)| parent),
            );
        }
    }
    Ok(marks)
}

struct Walk<'a, F> {
    pickle: &'a Pickle,
    budget: &'a Budget,
    marks: Vec<Mark>,
    /// What was put off, with its path.
    incidental: VecDeque<(String, Value)>,
    found: F,
}

/// A value on the current path.
struct Level {
    value: Value,
    path_len: usize,
    rest: vec::IntoIter<Child>,
}

impl<F: FnMut(&str, Value) -> Result<()>> Walk<'_, F> {
    fn every_path(&mut self, prefix: &str, limits: &Limits) -> Result<()> {
        let mut path = prefix.to_owned();
        let mut levels = vec![self.enter(&path, self.pickle.root)?];
        while let Some(level) = levels.last_mut() {
            let Some(child) = level.rest.next() else {
                self.set_mark(level.value, Mark::Visited);
                levels.pop();
                continue;
            };
            if matches!(self.mark(child.value), Mark::Barren | Mark::OnPath) {
                continue;
            }
            path.truncate(level.path_len);
            self.extend(&mut path, child)?;
            if child.incidental {
                self.incidental.push_back((path.clone(), child.value));
            } else {
                limits.check_depth("the pickle's containers", levels.len())?;
                levels.push(self.enter(&path, child.value)?);
            }
        }
        Ok(())
    }

    fn shortest_incidental_paths(&mut self) -> Result<()> {
        while let Some((path, value)) = self.incidental.pop_front() {
            if self.mark(value) != Mark::Unvisited {
                continue;
            }
            for child in self.enter(&path, value)?.rest {
                if self.mark(child.value) == Mark::Unvisited {
                    let mut path = path.clone();
                    self.extend(&mut path, child)?;
                    self.incidental.push_back((path, child.value));
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, path: &str, value: Value) -> Result<Level> {
        self.set_mark(value, Mark::OnPath);
        if is_tensor(self.pickle, value) {
            self.budget.charge(TENSOR_COST)?;
            (self.found)(if path.is_empty() { "tensor" } else { path }, value)?;
        }
        let rest = children(self.pickle, value, self.budget)?.into_iter();
        Ok(Level { value, path_len: path.len(), rest })
    }

    fn extend(&self, path: &mut String, child: Child) -> Result<()> {
        extend_path(self.pickle, path, child.key);
        self.budget.charge(path.len())
    }

    fn mark(&self, value: Value) -> Mark {
        self.pickle.identity(value).map_or(Mark::Barren, |id| self.marks[id])
    }

    fn set_mark(&mut self, value: Value, mark: Mark) {
        if let Some(id) = self.pickle.identity(value) {
            self.marks[id] = mark;
        }
    }
}
