//! Putting producers before their consumers.

use foldhash::HashSet;
use tensorhold_model::{Graph, Node, Value};

/// Everything that `roots` reach, each after what it `needs` unless they are in a cycle.
pub(crate) fn post_order(needs: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut seen, mut order, mut stack) = (vec![false; needs.len()], Vec::new(), Vec::new());
    for root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            stack.push((root, needs[root].iter()));
        }
        while let Some((item, rest)) = stack.last_mut() {
            match rest.find(|&&need| !seen[need]) {
                Some(&need) => {
                    seen[need] = true;
                    stack.push((need, needs[need].iter()));
                }
                None => {
                    order.push(*item);
                    stack.pop();
                }
            }
        }
    }
    order
}

/// An order that follows the longest path, with each side branch just before the item that
/// takes it. Layers that are alike then list alike, however the file has them.
pub(crate) fn along_the_trunk(needs: &mut [Vec<usize>]) -> Vec<usize> {
    let (mut depth, mut is_needed) = (vec![0; needs.len()], vec![false; needs.len()]);
    for item in post_order(needs, 0..needs.len()) {
        depth[item] = 1 + needs[item].iter().map(|&need| depth[need]).max().unwrap_or(0);
        needs[item].iter().for_each(|&need| is_needed[need] = true);
    }
    needs.iter_mut().for_each(|it| it.sort_by_key(|&need| std::cmp::Reverse(depth[need])));
    let ends = (0..needs.len()).filter(|&item| !is_needed[item]);
    post_order(needs, ends.chain((0..needs.len()).rev()))
}

/// The values of a node's own graph that its subgraphs use.
pub(crate) fn captured(node: Node<'_>) -> Vec<Value<'_>> {
    let names = subgraphs(node).flat_map(free_names);
    let mut values: Vec<_> = names.filter_map(|name| node.graph().value(name)).collect();
    values.sort_by_key(|value| value.index());
    values.dedup();
    values
}

fn subgraphs(node: Node<'_>) -> impl Iterator<Item = &Graph> {
    node.attributes().flat_map(|(_, value)| value.graphs())
}

/// The names that a graph takes from outside.
fn free_names(graph: &Graph) -> Vec<&str> {
    let inputs: HashSet<_> = graph.inputs().map(Value::index).collect();
    let is_own = |value: Value| {
        value.producer().is_some()
            || value.initializer().is_some()
            || inputs.contains(&value.index())
    };
    let inner = graph.nodes().flat_map(subgraphs).flat_map(free_names);
    let names = graph.values().map(Value::name).chain(inner);
    names.filter(|name| !graph.value(name).is_some_and(is_own)).collect()
}
