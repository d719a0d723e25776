//! How a command ends when it cannot do its job.

use std::io;
use std::process::ExitCode;

use tensorhold::{Error, ErrorKind};

use crate::terminal;

/// A command's exit status, or why it has none.
pub type Outcome = Result<ExitCode, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The input was refused, or the output could not be written. It comes with any way past that.
    #[error("{0}")]
    Refused(Error, Option<String>),
    /// The arguments make no sense together.
    #[error("{0}")]
    Usage(String),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let hint = match error.kind() {
            ErrorKind::Exists => Some("--force replaces it".into()),
            ErrorKind::Limit { setting, .. } => {
                Some(format!("if you trust the file, raise the limit with --limit {setting}=N"))
            }
            ErrorKind::UnwritableType { dtype, .. } if dtype.is_float() => {
                Some("--dtype f32 converts it".into())
            }
            _ => None,
        };
        Self::Refused(error, hint)
    }
}

impl Failure {
    /// Says what went wrong, and gives the exit status: `refused`, or 2 for wrong usage.
    pub fn report(self, refused: ExitCode) -> ExitCode {
        if let Self::Refused(error, _) = &self
            && matches!(error.kind(), ErrorKind::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        terminal::say("error", &self);
        match self {
            Self::Refused(_, hint) => {
                hint.iter().for_each(|hint| terminal::say("hint", hint));
                refused
            }
            Self::Usage(_) => ExitCode::from(2),
        }
    }
}
