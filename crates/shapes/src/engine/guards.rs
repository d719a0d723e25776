//! TensorFlow 1 has no subgraphs: its branches and loops are the nodes after a `Switch`.

use foldhash::HashMap;
use tensorhold_model::{Dialect, Node};

/// How many branches and loops enclose each node that is in any, by the node's index.
#[derive(Default)]
pub(super) struct Guards(HashMap<usize, usize>);

impl Guards {
    /// Whether a run may leave out `node`. Nodes must come after those that they depend on.
    pub fn may_skip(&mut self, node: Node) -> bool {
        if node.graph().dialect() != Dialect::TensorFlow {
            return false;
        }
        let producers = node.inputs().flatten().filter_map(|input| input.producer());
        let outer = producers.filter_map(|it| self.0.get(&it.index())).max().copied().unwrap_or(0);
        let depth = match node.op_type().trim_start_matches("Ref") {
            "Switch" | "Enter" => outer + 1,
            "Merge" | "Exit" => outer.saturating_sub(1),
            _ => outer,
        };
        if depth > 0 {
            self.0.insert(node.index(), depth);
        }
        depth > 0
    }
}
