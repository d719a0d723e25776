//! A file for each command: its arguments, and how its result is shown.

pub mod check;
pub mod completions;
pub mod convert;
pub mod diff;
pub mod extract;
pub mod graph;
pub mod inspect;
pub mod manual;
mod preview;
pub mod shapes;
pub mod stats;
mod summary;
mod sums;
