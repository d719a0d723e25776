//! Why a request failed, in words that hold no secret.
//!
//! The clients' own messages quote URLs and response bodies, either of which may hold a signature
//! or a token, so none of them is passed on.

use std::error::Error as StdError;
use std::iter::successors;

use reqwest::StatusCode;
use tensorhold_tensor::{Error, ErrorKind, Result};

/// A refusal. `code` is the server's one-word reason, and `credentials` says where those come from.
pub(crate) fn of_status(status: StatusCode, code: Option<&str>, credentials: &str) -> Error {
    let code =
        code.filter(|code| code.len() <= 40 && code.bytes().all(|it| it.is_ascii_alphabetic()));
    let said = code.map_or(format!("HTTP {status}"), |code| format!("HTTP {status}, {code}"));
    match status {
        StatusCode::NOT_FOUND => ErrorKind::Missing,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            ErrorKind::Denied(format!("{said}; {credentials}"))
        }
        StatusCode::TOO_MANY_REQUESTS => {
            ErrorKind::Transfer(format!("the server's rate limit outlasted the retries ({said})"))
        }
        _ => ErrorKind::Transfer(format!("the server answered {said}")),
    }
    .into()
}

/// A failure that has no status. The innermost cause is the one that quotes no URL.
pub(crate) fn of_transport(error: &(dyn StdError + 'static)) -> Error {
    let innermost = causes(error).last().unwrap_or(error);
    let text = innermost.to_string();
    let text = text.split(" for url (").next().unwrap_or_default();
    ErrorKind::Transfer(text.into()).into()
}

pub(crate) fn wrong_length(found: u64, expected: u64) -> Error {
    ErrorKind::Transfer(format!("the server sent {found} bytes in place of {expected}")).into()
}

pub(crate) fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    successors(Some(error), |&error| error.source())
}

pub(crate) fn or_if_missing<T>(first: Result<T>, second: impl FnOnce() -> Result<T>) -> Result<T> {
    match first {
        Err(error) if matches!(error.kind(), ErrorKind::Missing) => second(),
        first => first,
    }
}
