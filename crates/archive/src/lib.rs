//! A tar, a gzipped tar or a zip as named byte regions, so that a reader treats it like a folder.
//!
//! An [`Archive`] lists its members from their headers. A stored member is a part of the archive's
//! own [`Region`](tensorhold_tensor::Region) and is never copied, so a zip inside a tar is still
//! one map. Nothing is ever unpacked under a member's name.
//!
//! For models that are folders of files, [`find_weights`] picks the weights, [`ShardIndex`] joins
//! their shards, and [`companion_files`] gives the rest.
//!
//! ```
//! use tensorhold_archive::Archive;
//! use tensorhold_tensor::{Folder, Options};
//!
//! let mut tar = tar::Builder::new(Vec::new());
//! let mut header = tar::Header::new_gnu();
//! header.set_size(6);
//! tar.append_data(&mut header, "./tokenizer/vocab.txt", &b"yes\nno"[..])?;
//!
//! let archive = Archive::read(&tar.into_inner()?.into(), &Options::default())?;
//! let vocabulary = archive.open("tokenizer/vocab.txt")?;
//! assert_eq!(vocabulary.as_slice(), Some(&b"yes\nno"[..]));
//! # Ok::<(), tensorhold_tensor::Error>(())
//! ```

mod archive;
mod deflated;
mod folders;
mod gzip;
mod hub;
mod json;
mod scratch;
mod shards;
mod tar;
mod windowed;
mod zip;

pub use archive::{Archive, ArchiveKind};
pub use folders::{Subfolder, all_files};
pub use hub::{Weights, WeightsFormat, companion_files, find_weights, is_trainer_state};
pub use json::read_json;
pub use shards::ShardIndex;
