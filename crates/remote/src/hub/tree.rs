//! The list of a commit's files, as the Hub gives it and as Python's client caches it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub(super) struct Tree {
    format_version: u32,
    files: BTreeMap<String, File>,
}

/// Python's client downloads by these hashes, so all that the Hub gives are kept.
#[derive(Deserialize, Serialize)]
struct File {
    size: u64,
    blob_id: String,
    lfs_sha256: Option<String>,
    lfs_size: Option<u64>,
    xet_hash: Option<String>,
}

/// A file or a folder in the Hub's reply.
#[derive(Deserialize)]
pub(super) struct Listed {
    #[serde(rename = "type")]
    kind: String,
    pub path: String,
    #[serde(default)]
    size: u64,
    oid: String,
    lfs: Option<Large>,
    #[serde(rename = "xetHash")]
    xet_hash: Option<String>,
}

#[derive(Deserialize)]
struct Large {
    oid: String,
    size: u64,
}

impl Tree {
    pub fn of(entries: impl Iterator<Item = Listed>) -> Self {
        let file = |Listed { path, size, oid, lfs, xet_hash, .. }| {
            let (lfs_sha256, lfs_size) = lfs.map(|it| (it.oid, it.size)).unzip();
            (path, File { size, blob_id: oid, lfs_sha256, lfs_size, xet_hash })
        };
        let files = entries.filter(|entry| entry.kind == "file").map(file).collect();
        Self { format_version: FORMAT_VERSION, files }
    }

    pub fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok().filter(|it: &Self| it.format_version == FORMAT_VERSION)
    }

    pub fn into_sizes(self) -> BTreeMap<String, u64> {
        self.files.into_iter().map(|(path, file)| (path, file.size)).collect()
    }
}
