//! The versions of the format.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A version of the format. The default is 7.0, which both viewers open.
///
/// ```
/// use tensorhold_bgv::Version;
///
/// assert_eq!("6.1".parse::<Version>()?, Version::new(6, 1)?);
/// assert!(Version::new(9, 0).is_err());
/// # Ok::<(), tensorhold_bgv::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub(crate) major: u8,
    pub(crate) minor: u8,
}

impl Version {
    /// One of 1.0 to 8.0, or 6.1.
    pub fn new(major: u8, minor: u8) -> Result<Self> {
        match (major, minor) {
            (1..=8, 0) | (6, 1) => Ok(Self { major, minor }),
            _ => Err(Error::UnknownVersion(format!("{major}.{minor}"))),
        }
    }

    pub(crate) fn require(self, since: u8, feature: &'static str) -> Result<()> {
        if self.major < since {
            Err(Error::Unsupported { feature, version: self, since })
        } else {
            Ok(())
        }
    }
}

impl Default for Version {
    fn default() -> Self {
        Self { major: 7, minor: 0 }
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        match (major.parse(), minor.parse()) {
            (Ok(major), Ok(minor)) => Self::new(major, minor),
            _ => Err(Error::UnknownVersion(text.into())),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
