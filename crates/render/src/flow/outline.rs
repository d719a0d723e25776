//! The modules of a model that has tensors and no graph.

use foldhash::HashMap;
use tensorhold_model::Model;

use super::{Flow, Role, Step, Weight, scope_of};

impl<'g> Flow<'g> {
    /// A step for each module that holds tensors, in the order of the names.
    pub fn outline(model: &'g Model, is_unfolded: bool) -> Self {
        let mut tensors: Vec<_> = model.tensors().collect();
        tensors.sort_by_cached_key(|(name, _)| natural_key(name));
        let mut flow = Self { is_outline: true, is_unfolded, ..Self::default() };
        let mut by_scope = HashMap::default();
        for (name, tensor) in tensors {
            let name = name.strip_suffix("/.ATTRIBUTES/VARIABLE_VALUE").unwrap_or(name);
            let step = *by_scope.entry(scope_of(name, &['.', '/'])).or_insert_with_key(|scope| {
                let name = scope.trim_end_matches('/').replace('/', ".");
                flow.steps.push(Step::new(Role::Tensors, name, scope.clone()));
                flow.steps.len() - 1
            });
            flow.steps[step].weights.push(flow.weights.len());
            let (dtype, shape) = (Some(tensor.dtype()), tensor.shape().into());
            flow.weights.push(Weight { name, dtype, shape });
        }
        flow
    }
}

/// Puts `layer.2` before `layer.10`: a run of digits goes by its length first.
fn natural_key(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run)).collect()
}
