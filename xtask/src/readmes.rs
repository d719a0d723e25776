//! Makes each crate's README from its crate docs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use regex_lite::Regex;

use crate::generated::Files;

pub fn generate(root: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(root.join("crates"))? {
        let folder = entry?.path();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let source = fs::read_to_string(folder.join("src/lib.rs"))
            .or_else(|_| fs::read_to_string(folder.join("src/main.rs")))
            .with_context(|| format!("cannot read the root module of crates/{name}"))?;
        let (package, family) = match &*name {
            "tensorhold" => (name.to_string(), ""),
            _ => (
                format!("tensorhold-{name}"),
                "Part of [tensorhold](https://crates.io/crates/tensorhold). ",
            ),
        };
        let text = format!(
            "<!-- @generated from the crate docs by `cargo xtask readmes`. Do not edit. -->\n\
             # {package}\n\n{}\n{family}MIT or Apache-2.0, as you choose.\n",
            markdown(&source)
        );
        files.push((format!("crates/{name}/README.md"), text));
    }
    Ok(files)
}

/// The crate docs, without what only rustdoc understands: hidden lines, and links to items.
fn markdown(source: &str) -> String {
    let item_link = Regex::new(r"\[([^\]]+)\]\(\w+(?:::\w+)*\)|\[(`[^`]+`)\]([^(]|$)").unwrap();
    let (mut text, mut fence) = (String::new(), None);
    for line in source.lines().filter_map(|line| line.strip_prefix("//!")) {
        let line = line.strip_prefix(' ').unwrap_or(line);
        match (line.strip_prefix("```"), fence) {
            (Some(language), None) => {
                let language = if matches!(language, "" | "no_run") { "rust" } else { language };
                fence = Some(language);
                text += &format!("```{language}");
            }
            (Some(_), Some(_)) => (fence, text) = (None, text + line),
            (None, Some("rust")) if line == "#" || line.starts_with("# ") => continue,
            (None, Some(_)) => text += line,
            (None, None) => text += &item_link.replace_all(line, "$1$2$3"),
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_rustdocs_own_syntax_goes() {
        let source = "//! [`A`], [b](c::D), [`e`](https://f).\n//! ```\n//! # hidden\n//! g[h](i);\n//! ```\nmod j;";
        assert_eq!(super::markdown(source), "`A`, b, [`e`](https://f).\n```rust\ng[h](i);\n```\n");
    }
}
