//! Why a dump could not be written.

use crate::Version;

/// The result of writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a dump could not be written. After an error the output is incomplete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The output refused a write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There is no such version of the format.
    #[error("unknown BGV version {0}; there are 1.0 to 8.0, and 6.1")]
    UnknownVersion(String),
    /// The chosen version lacks something that was asked for.
    #[error("BGV {version} cannot hold {feature}; that takes version {since}.0")]
    Unsupported {
        /// What was asked for.
        feature: &'static str,
        /// The chosen version.
        version: Version,
        /// The first major version that has it.
        since: u8,
    },
    /// A count does not fit its field.
    #[error("BGV cannot hold {count} {what}")]
    TooMany {
        /// What is counted.
        what: &'static str,
        /// How many there are.
        count: usize,
    },
    /// The calls, or the adaptor's answers, would make a malformed file.
    #[error("{0}")]
    Invalid(String),
}
