//! The `tensorhold` command, run as a user runs it.

mod analyze;
mod convert;
mod extract;
mod graph;
mod inspect;
mod support;
