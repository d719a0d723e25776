//! Reaches a model where it is stored, as an [`Input`](tensorhold_tensor::Input) that any of
//! tensorhold's readers takes.
//!
//! | address | cargo feature | how it is read |
//! | --- | --- | --- |
//! | `hf://owner/name[@revision][/path]` | `hub` | file by file, into the cache of Python's client |
//! | `https://`, `http://`, `s3://`, `gs://`, `az://` | `object-store` | by ranges, as the bytes are needed |
//!
//! ```no_run
//! use tensorhold_remote::Remote;
//! use tensorhold_tensor::Options;
//!
//! let remote = Remote::new().set("AWS_REGION", "eu-west-1");
//! let input = remote.open("s3://models/gpt2.safetensors", &Options::default())?;
//! let header_len = u64::from_le_bytes(input.require_file()?.read_array(0)?);
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```
//!
//! Every call blocks. The requests run on a runtime of this crate's own, so the caller needs none,
//! and may be inside one.

#![cfg_attr(not(all(feature = "hub", feature = "object-store")), allow(unused))]

#[cfg(feature = "network")]
mod fault;
#[cfg(feature = "hub")]
mod hub;
#[cfg(feature = "network")]
mod network;
mod remote;
#[cfg(feature = "object-store")]
mod store;

pub use remote::{Download, Remote, as_address, without_query};
