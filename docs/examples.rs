//! The manual's pages, so that `cargo test` runs their Rust examples from the repository's top.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("graphs.md")]
mod graphs {}

#[cfg(feature = "hand-off")]
#[doc = include_str!("hand-off.md")]
mod hand_off {}

#[doc = include_str!("library.md")]
mod library {}

#[doc = include_str!("shapes.md")]
mod shapes {}
