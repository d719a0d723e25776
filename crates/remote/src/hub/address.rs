//! `hf://owner/name[@revision][/path]`.

use percent_encoding::percent_decode_str;
use tensorhold_tensor::{Error, Result};

use crate::remote::path_in;

#[derive(Debug, PartialEq)]
pub(super) struct Address {
    pub owner: String,
    pub name: String,
    pub revision: String,
    /// A file or a folder in the repository; empty for its top.
    pub path: String,
}

impl Address {
    /// Parses what follows `hf://`.
    pub fn parse(text: &str) -> Result<Self> {
        let wrong =
            || Error::invalid_request("the address must be hf://OWNER/NAME[@REVISION][/PATH]");
        let (owner, rest) =
            text.split_once('/').filter(|_| !text.contains('?')).ok_or_else(wrong)?;
        let (name, rest) = rest.split_at(rest.find(['@', '/']).unwrap_or(rest.len()));
        let (revision, path) = match rest.strip_prefix('@') {
            Some(rest) => {
                // As in Python's client, a slash in any other revision is written as %2F.
                let is_ref = rest.starts_with("refs/pr/") || rest.starts_with("refs/convert/");
                let end = rest.match_indices('/').nth(if is_ref { 2 } else { 0 });
                rest.split_at(end.map_or(rest.len(), |(at, _)| at))
            }
            None => ("main", rest),
        };
        let revision = percent_decode_str(revision).decode_utf8_lossy();
        let is_word = |word: &str| {
            word.starts_with(|first| first != '.')
                && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        // The revision becomes a path in the cache.
        let is_plain =
            path_in("", &revision).is_ok_and(|plain| !plain.is_empty() && plain == revision);
        if !is_word(owner) || !is_word(name) || !is_plain {
            return Err(wrong());
        }
        let path = path_in("", path.trim_start_matches('/'))?;
        Ok(Self { owner: owner.into(), name: name.into(), revision: revision.into(), path })
    }

    /// The address of `path` in the same revision.
    pub fn name_of(&self, path: &str) -> String {
        let revision = match &*self.revision {
            "main" => String::new(),
            other => format!("@{}", other.replace('/', "%2F")),
        };
        format!("hf://{}/{}{revision}/{path}", self.owner, self.name).trim_end_matches('/').into()
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn revisions_and_paths() {
        for (text, revision, path) in [
            ("a/b", "main", ""),
            ("a/b/", "main", ""),
            ("a/b/onnx/model@2x.onnx", "main", "onnx/model@2x.onnx"),
            ("a/b@v1.0", "v1.0", ""),
            ("a/b@refs/pr/7/x.gguf", "refs/pr/7", "x.gguf"),
            ("a/b@team%2Fdraft/x/y", "team/draft", "x/y"),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!((&*address.revision, &*address.path), (revision, path), "{text}");
            assert_eq!(Address::parse(&address.name_of(path)[5..]).unwrap(), address);
        }
        for text in
            ["gpt2", "a/", "../b", "a/b@", "a/b@..%2Fx", "a/b/../c", "a/b?token=x", "me:key@a/b"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
