//! Making text from a file safe to show.

use std::borrow::Cow;

/// Escapes what a terminal would act on: control characters, and those that reorder text.
///
/// ```
/// assert_eq!(tensorhold_tensor::printable("权重\x1b[2J\n"), "权重\\u{1b}[2J\\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_printable(text) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// Whether [`printable`] would leave the text as it is.
///
/// ```
/// assert!(tensorhold_tensor::is_printable("权重"));
/// assert!(!tensorhold_tensor::is_printable("\u{9b}2J"));
/// ```
pub fn is_printable(text: &str) -> bool {
    // With no early exit, the first test runs on vectors.
    text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
        || !text.contains(is_active)
}

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
