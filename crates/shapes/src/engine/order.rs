//! Visiting nodes after those that they depend on, in whatever order the file has them.

use tensorhold_model::{Dialect, Graph, Node, Value};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Waiting,
    Done,
}

/// Calls `apply` once for each node, with the value through which it depends on itself, if it does.
pub(super) fn visit<'g>(graph: &'g Graph, mut apply: impl FnMut(Node<'g>, Option<Value<'g>>)) {
    let mut marks = vec![Mark::New; graph.nodes().len()];
    let (mut stack, mut pending) = (Vec::new(), Vec::new());
    for first in graph.nodes() {
        stack.push(first);
        while let Some(&node) = stack.last() {
            if marks[node.index()] == Mark::Done {
                stack.pop();
                continue;
            }
            marks[node.index()] = Mark::Waiting;
            pending.clear();
            for_each_need(node, |value| {
                pending.extend(
                    value
                        .producer()
                        .filter(|producer| marks[producer.index()] != Mark::Done)
                        .map(|producer| (value, producer)),
                );
            });
            pending.retain(|&(_, producer)| !is_back_edge(producer));
            let height = stack.len();
            stack.extend(
                pending
                    .iter()
                    .rev()
                    .map(|&(_, producer)| producer)
                    .filter(|producer| marks[producer.index()] == Mark::New),
            );
            if stack.len() == height {
                apply(node, pending.first().map(|&(value, _)| value));
                marks[node.index()] = Mark::Done;
                stack.pop();
            }
        }
    }
}

/// TensorFlow 1 loops are cycles by design. What comes round is still unknown when it is first needed.
fn is_back_edge(producer: Node) -> bool {
    producer.graph().dialect() == Dialect::TensorFlow
        && producer.op_type().ends_with("NextIteration")
}

/// A node's inputs, and the values of its graph that its subgraphs use.
fn for_each_need<'g>(node: Node<'g>, mut need: impl FnMut(Value<'g>)) {
    node.inputs().flatten().for_each(&mut need);
    // A subgraph may declare a type for the node's own output, without using it.
    node.captured().into_iter().filter(|value| value.producer() != Some(node)).for_each(need);
}
