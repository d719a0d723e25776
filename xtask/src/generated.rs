//! Keeping generated files up to date.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Each file's path from the workspace root, and its right text.
pub type Files = Vec<(String, String)>;

/// Writes every file that is absent or stale.
pub fn write(root: &Path, files: &Files) -> Result<()> {
    for (name, text) in stale(root, files) {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {name}"))?;
        println!("wrote {name}");
    }
    Ok(())
}

/// Fails if any file is absent or stale.
pub fn check(root: &Path, files: &Files) -> Result<()> {
    let names: Vec<&str> = stale(root, files).map(|(name, _)| &**name).collect();
    ensure!(names.is_empty(), "out of date: {}; run this without --check", names.join(", "));
    Ok(())
}

fn stale<'a>(root: &Path, files: &'a Files) -> impl Iterator<Item = &'a (String, String)> {
    // By lines, since Git may check text out with CRLF.
    files.iter().filter(|(name, text)| {
        !fs::read_to_string(root.join(name)).unwrap_or_default().lines().eq(text.lines())
    })
}
