//! From an ONNX export back to the PyTorch checkpoint that it was made from.
//!
//! The exporter folds the transpose of a linear layer's weight into the tensor, which loses its
//! name. The layer's bias keeps its own, and the layer's two nodes are named after the module.

use std::collections::{HashMap, HashSet};

use tensorhold_model::{Graph, MetaValue, Model, Node, Value};
use tensorhold_tensor::{Error, Result, Tensor};

use super::Named;

pub(super) fn restore_names(model: &Model, notes: &mut Vec<String>) -> Result<Named> {
    let graph = model.graph()?.ok_or_else(|| Error::malformed("the model has no graph"))?;
    let is_untouched =
        model.metadata().get("producer_name").and_then(MetaValue::as_str) == Some("pytorch");
    let evidence = Evidence::new(graph, is_untouched);
    let (mut tensors, mut restored, mut kept) = (Named::new(), HashSet::new(), 0);
    for (value, tensor) in graph.values().filter_map(|value| Some((value, parameter(value)?))) {
        let names = if is_generated(value.name()) {
            evidence.linear_weight_names(value, tensor)
        } else {
            Vec::new()
        };
        let is_free = |name: &String| graph.value(name).is_none() && !restored.contains(name);
        if !names.is_empty() && names.iter().all(is_free) {
            let transposed = tensor.permute(&[1, 0])?;
            restored.extend(names.iter().cloned());
            tensors.extend(names.into_iter().map(|name| (name, transposed.clone())));
        } else if value.initializer().is_some() || is_parameter_name(value.name()) {
            kept += usize::from(is_generated(value.name()));
            tensors.push((value.name().to_owned(), tensor.clone()));
        }
    }
    // What the graph's values do not reach: a second initializer of one name, and those of subgraphs.
    let is_first = |name, tensor: &Tensor| {
        graph.value(name).and_then(Value::initializer).is_some_and(|it| it.name() == tensor.name())
    };
    let mut others: Vec<_> = graph
        .initializers()
        .filter(|(name, tensor)| !is_first(name, tensor))
        .map(|(_, it)| it)
        .collect();
    nested_initializers(graph, &mut others);
    kept += others.len();
    tensors.extend(
        others.into_iter().filter_map(|tensor| Some((tensor.name()?.to_owned(), tensor.clone()))),
    );
    notes.push(format!(
        "names: restored {}, and kept {kept} that the graph does not explain",
        restored.len()
    ));
    Ok(tensors)
}

fn nested_initializers<'g>(graph: &'g Graph, found: &mut Vec<&'g Tensor>) {
    let subgraphs =
        graph.nodes().flat_map(Node::attributes).flat_map(|(_, attribute)| attribute.graphs());
    for inner in subgraphs.chain(graph.functions().iter().map(|function| &function.body)) {
        found.extend(inner.initializers().map(|(_, tensor)| tensor));
        nested_initializers(inner, found);
    }
}

/// The tensor that a value is. Of equal parameters the exporter stores one, and makes the others identities of it.
fn parameter(value: Value<'_>) -> Option<&Tensor> {
    value.initializer().or_else(|| {
        value.producer().filter(|node| node.op_type() == "Identity")?.input(0)?.initializer()
    })
}

fn is_generated(name: &str) -> bool {
    name.starts_with("onnx::")
        || name.trim_start_matches("val_").bytes().all(|byte| byte.is_ascii_digit())
}

fn is_parameter_name(name: &str) -> bool {
    !name.starts_with('/')
        && [".weight", ".bias", ".running_mean", ".running_var"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// The module that a node was traced in: `/encoder/layer.0/query` for `/encoder/layer.0/query/MatMul`.
fn scope(node: Node<'_>) -> Option<&str> {
    Some(node.name().rsplit_once('/')?.0)
}

struct Evidence<'g> {
    /// The scopes that have some node other than a linear layer's two.
    mixed_scopes: HashSet<&'g str>,
    /// Whether the operands are in the order that PyTorch wrote them in.
    is_untouched: bool,
}

impl<'g> Evidence<'g> {
    fn new(graph: &'g Graph, is_untouched: bool) -> Self {
        let mut sizes = HashMap::new();
        graph.nodes().filter_map(scope).for_each(|scope| *sizes.entry(scope).or_insert(0) += 1);
        Self {
            mixed_scopes: sizes
                .into_iter()
                .filter(|&(_, nodes)| nodes != 2)
                .map(|(scope, _)| scope)
                .collect(),
            is_untouched,
        }
    }

    /// A name for each layer that uses the value, or none unless every use is a linear layer's.
    fn linear_weight_names(&self, weight: Value<'_>, tensor: &Tensor) -> Vec<String> {
        let uses = weight.uses().filter(|node| node.op_type() != "Identity");
        let names: Option<Vec<_>> =
            uses.map(|node| self.linear_module(node, weight, tensor)).collect();
        let mut names: Vec<_> =
            names.into_iter().flatten().map(|module| format!("{module}weight")).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The prefix of the module's parameters, if `product` and the addition after it are all that the module does.
    fn linear_module<'v>(
        &self,
        product: Node<'v>,
        weight: Value<'v>,
        tensor: &Tensor,
    ) -> Option<&'v str> {
        let &[_, features] = tensor.shape() else { return None };
        let result = product.output(0).filter(|result| result.uses().len() == 1)?;
        let sum = result.uses().next()?;
        let bias = match (sum.input(0)?, sum.input(1)?) {
            (bias, second) if second == result => bias,
            // A linear layer's bias comes first; the other order is arithmetic written by hand.
            (_, bias) if !self.is_untouched => bias,
            _ => return None,
        };
        let (scope, module) = (scope(product)?, bias.name().strip_suffix("bias")?);
        let is_linear = (product.op_type(), sum.op_type()) == ("MatMul", "Add")
            && product.input(1) == Some(weight)
            && parameter(bias)?.shape() == [features]
            && self::scope(sum) == Some(scope)
            && !self.mixed_scopes.contains(scope);
        (is_linear && is_scope_of(scope, module)).then_some(module)
    }
}

/// Whether the scope's last part names the module. A module's second call has `_1` after its name.
fn is_scope_of(scope: &str, module: &str) -> bool {
    let last = scope.rsplit('/').next().unwrap_or(scope);
    let first_call =
        last.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('_').unwrap_or(last);
    [last, first_call].iter().any(|last| format!(".{module}").ends_with(&format!(".{last}.")))
        || (last, module) == ("", "")
}
