//! The types that every reader produces and every tool consumes.

mod dim;

pub use dim::{Dim, ParseDimError, Variable};
