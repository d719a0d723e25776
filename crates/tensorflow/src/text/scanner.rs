//! The tokens of protobuf's text format.

use std::fmt::Display;

use tensorhold_tensor::{Error, Result};

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, rest: text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text) }
    }

    /// The first byte of the next token.
    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with(b"#") {
            let end = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
            self.rest = self.rest[end..].trim_ascii_start();
        }
        self.rest.first().copied()
    }

    /// Takes a punctuation mark, if it is next.
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// A name or a number. A slash is part of one for the sake of type addresses.
    pub fn word(&mut self) -> Result<&'a str> {
        self.peek();
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.+-/".contains(byte);
        let (word, rest) = self.rest.split_at(self.rest.iter().take_while(is_part).count());
        if word.is_empty() {
            return Err(self.expected("a name or a value"));
        }
        self.rest = rest;
        str::from_utf8(word).map_err(Error::malformed)
    }

    pub fn is_at_string(&mut self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\''))
    }

    /// Appends the bytes of one or more quoted strings.
    pub fn strings(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if !self.is_at_string() {
            return Err(self.expected("a quoted string"));
        }
        while self.is_at_string() {
            let quote = self.take()?;
            loop {
                match self.take()? {
                    b'\\' => self.escape(out)?,
                    byte if byte == quote => break,
                    byte => out.push(byte),
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn take(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(|| self.expected("a closing quote"))
    }

    #[inline]
    fn escape(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if let [b'0'..=b'7', ..] = self.rest {
            out.push(self.digits(8, 3)? as u8);
            return Ok(());
        }
        match self.take()? {
            b'x' | b'X' => out.push(self.digits(16, 2)? as u8),
            letter @ (b'u' | b'U') => {
                let code = self.digits(16, if letter == b'u' { 4 } else { 8 })?;
                let code =
                    char::from_u32(code).ok_or_else(|| self.expected("a character's code"))?;
                out.extend(code.encode_utf8(&mut [0; 4]).bytes());
            }
            b'a' => out.push(0x07),
            b'b' => out.push(0x08),
            b't' => out.push(b'\t'),
            b'n' => out.push(b'\n'),
            b'v' => out.push(0x0b),
            b'f' => out.push(0x0c),
            b'r' => out.push(b'\r'),
            mark @ (b'\\' | b'\'' | b'"' | b'?') => out.push(mark),
            _ => return Err(self.expected("an escape")),
        }
        Ok(())
    }

    /// A number of one to `most` digits.
    #[inline]
    fn digits(&mut self, radix: u32, most: usize) -> Result<u32> {
        let digits = self.rest.iter().take(most).map_while(|&it| char::from(it).to_digit(radix));
        match digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1)) {
            (_, 0) => Err(self.expected("a digit")),
            (value, count) => {
                self.rest = &self.rest[count..];
                Ok(value)
            }
        }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        match self.rest {
            [] => self.fault(format_args!("truncated: the text ends before {what}")),
            _ => self.fault(format_args!("expected {what}")),
        }
    }

    #[cold]
    pub fn fault(&self, cause: impl Display) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let line = 1 + memchr::memchr_iter(b'\n', read).count();
        Error::malformed(format_args!("line {line}: {cause}"))
    }
}
