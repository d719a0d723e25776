//! The row that each vertex is in.

use super::layered::{Edge, Pin, Vertex};
use crate::order::post_order;

/// Every edge leads down, but for those that close a cycle. No rank is empty.
pub(super) fn assign(vertices: &[Vertex], edges: &[Edge]) -> Vec<usize> {
    let mut consumers = vec![Vec::new(); vertices.len()];

    for edge in edges {
        consumers[edge.from.0].push(edge.to.0);
    }
    // Consumers first.
    let order = post_order(&consumers, 0..vertices.len());
    let mut turn = vec![0; vertices.len()];
    order.iter().enumerate().for_each(|(index, &vertex)| turn[vertex] = index);
    for (vertex, consumers) in consumers.iter_mut().enumerate() {
        consumers.retain(|&consumer| turn[consumer] < turn[vertex]);
    }

    let has_entries = vertices.iter().any(|vertex| vertex.pin == Pin::Top);
    let first = |vertex: &Vertex| usize::from(has_entries && vertex.pin != Pin::Top);
    let mut ranks: Vec<_> = vertices.iter().map(first).collect();
    for &vertex in order.iter().rev() {
        for &consumer in &consumers[vertex] {
            ranks[consumer] = ranks[consumer].max(ranks[vertex] + 1);
        }
    }
    let pinned = |pin| (0..vertices.len()).filter(move |&vertex| vertices[vertex].pin == pin);
    let last = pinned(Pin::Free).map(|vertex| ranks[vertex]).max().unwrap_or(0);
    pinned(Pin::Bottom).for_each(|vertex| ranks[vertex] = last + 1);

    // A side branch moves down to where it is needed. The long edges that are left share lanes.
    for &vertex in order.iter().filter(|&&it| vertices[it].pin == Pin::Free) {
        let nearest = consumers[vertex].iter().map(|&consumer| ranks[consumer]).min();
        ranks[vertex] = nearest.map_or(ranks[vertex], |nearest| nearest - 1);
    }
    ranks
}
