//! The kinds of file that hold a pickle and its storages.

mod distributed;
mod legacy;
mod zip;

pub(crate) use distributed::{METADATA_FILE, is_distributed};
pub(crate) use legacy::Legacy;
