//! Clearing up what tracing leaves.

use super::{Flow, Role};
use crate::family::Family;

impl Flow<'_> {
    /// Drops the steps that only rearrange a value for its shape to be taken, and the inputs
    /// that nothing drawn takes, if `drops_inputs`.
    pub(super) fn drop_idle_steps(&mut self, drops_inputs: bool) {
        let mut takers = vec![0_usize; self.steps.len()];
        self.steps.iter().flat_map(|step| &step.inputs).for_each(|link| takers[link.from] += 1);
        let mut is_kept = vec![true; self.steps.len()];
        for (index, step) in self.steps.iter().enumerate().rev() {
            let is_used =
                || step.node.is_some_and(|it| it.outputs().flatten().any(|it| it.uses().len() > 0));
            let is_dispensable = match step.role {
                Role::Input => drops_inputs,
                _ => step.family() == Family::Layout && step.weights.is_empty() && is_used(),
            };
            if takers[index] == 0 && is_dispensable {
                is_kept[index] = false;
                step.inputs.iter().for_each(|link| takers[link.from] -= 1);
            }
        }
        self.retain(&is_kept);
    }

    /// Moves into a module the steps that lie between two of its own. Exporters give no scope to
    /// what a scripted function computes, and the module would seem to feed itself.
    pub(super) fn adopt_strays(&mut self) {
        // For each step, the nearest one of another scope on its way up, and on its way down.
        let mut above: Vec<_> = (0..self.steps.len()).collect();
        let mut below = above.clone();
        let latest_input =
            |index: usize| self.steps[index].inputs.iter().map(|link| link.from).max();
        let is_alike = |a: usize, b: usize| self.steps[a].scope == self.steps[b].scope;
        for index in 0..self.steps.len() {
            if let Some(from) = latest_input(index) {
                above[index] = if is_alike(from, index) { above[from] } else { from };
            }
        }
        for (index, step) in self.steps.iter().enumerate().rev() {
            for link in &step.inputs {
                below[link.from] = if is_alike(link.from, index) { below[index] } else { index };
            }
        }
        for (index, (above, below)) in above.into_iter().zip(below).enumerate() {
            let shared = shared_scope(&self.steps[above].scope, &self.steps[below].scope);
            let own = &self.steps[index].scope;
            if shared.len() > own.len() && shared.starts_with(own) {
                self.steps[index].scope = shared.into();
            }
        }
    }

    /// Keeps some steps. None of them may take from one that goes.
    pub(super) fn retain(&mut self, is_kept: &[bool]) {
        let place = |next: &mut usize, &is_kept| {
            Some(std::mem::replace(next, *next + usize::from(is_kept)))
        };
        let places: Vec<_> = is_kept.iter().scan(0, place).collect();
        let mut is_kept = is_kept.iter();
        self.steps.retain(|_| is_kept.next() == Some(&true));
        let links = self.steps.iter_mut().flat_map(|step| &mut step.inputs);
        links.for_each(|link| link.from = places[link.from]);
    }
}

/// The modules that two scopes start with.
pub(crate) fn shared_scope<'a>(first: &'a str, second: &str) -> &'a str {
    let alike = first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count();
    let last_slash = first.as_bytes()[..alike].iter().rposition(|&byte| byte == b'/');
    &first[..last_slash.map_or(0, |slash| slash + 1)]
}
