//! What a download leaves in place of the file that was wanted.

use super::Region;
use crate::{ErrorKind, Result};

/// A file that stands where a model or its data should be.
///
/// ```
/// use tensorhold_tensor::{Placeholder, Region};
///
/// let page = Region::from(b"<!DOCTYPE html><title>Sign in</title>".to_vec());
/// assert_eq!(Placeholder::of(&page)?, Some(Placeholder::WebPage));
/// # Ok::<(), tensorhold_tensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Placeholder {
    /// A file of no bytes.
    #[error("the file is empty (0 bytes)")]
    Empty,
    /// The few lines that Git keeps in place of a large file.
    #[error("this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")]
    LfsPointer,
    /// HTML, or a server's error in XML.
    #[error(
        "this is a web page (HTML or XML), not the file itself; download that by its direct link"
    )]
    WebPage,
}

impl Placeholder {
    /// What the file is, if it is a placeholder.
    pub fn of(file: &Region) -> Result<Option<Self>> {
        let head = file.head(512).to_bytes()?;
        let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&head).trim_ascii_start();
        let starts = |prefix: &str| {
            text.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix.as_bytes()))
        };
        Ok(if file.is_empty() {
            Some(Self::Empty)
        } else if starts("version https://git-lfs") {
            Some(Self::LfsPointer)
        } else if ["<!doctype html", "<html", "<head>", "<body", "<?xml ", "<!-- "]
            .into_iter()
            .any(starts)
        {
            Some(Self::WebPage)
        } else {
            None
        })
    }

    /// Fails, saying what the file is, if it is a placeholder.
    pub fn refuse(file: &Region) -> Result<()> {
        Self::of(file)?
            .map_or(Ok(()), |placeholder| Err(ErrorKind::NotAModel(placeholder.to_string()).into()))
    }
}
