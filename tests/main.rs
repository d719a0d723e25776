//! The `tensorhold` command, run as a user runs it.

mod analyze;
mod convert;
mod extract;
#[cfg(unix)]
mod faults;
mod graph;
mod help;
mod inspect;
mod limits;
#[cfg(feature = "remote")]
mod manual;
#[cfg(feature = "remote")]
mod remote;
mod support;
