//! The `tensorhold` command, run as a user runs it.

mod analyze;
mod convert;
mod extract;
mod inspect;
mod support;
