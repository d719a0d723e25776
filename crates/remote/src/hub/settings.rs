//! The `HF_*` settings, as Python's client reads them.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use crate::Remote;
use crate::network::READ_TIMEOUT;

pub(super) struct Settings {
    pub endpoint: String,
    pub cache: PathBuf,
    pub token: Option<String>,
    pub is_offline: bool,
    /// For a question about a revision or a file.
    pub asking_timeout: Duration,
    /// The longest silence in a download.
    pub download_timeout: Duration,
}

impl Settings {
    pub fn of(remote: &Remote) -> Self {
        let text = |name| remote.variable(name);
        let is_on = |name| text(name).is_some_and(crate::remote::is_on);
        let user = env::home_dir().unwrap_or_default();
        let path = |name| {
            let path = PathBuf::from(text(name)?);
            Some(path.strip_prefix("~").map_or(path.clone(), |rest| user.join(rest)))
        };
        let home = path("HF_HOME").unwrap_or_else(|| {
            path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache")).join("huggingface")
        });
        let token = text("HF_TOKEN").or_else(|| text("HUGGING_FACE_HUB_TOKEN")).or_else(|| {
            fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"))).ok()
        });
        let timeout = |name| {
            text(name).and_then(|it| it.parse().ok()).map_or(READ_TIMEOUT, Duration::from_secs)
        };
        let endpoint = text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            cache: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or_else(|| home.join("hub")),
            token: token
                .map(|token| token.trim().to_owned())
                .filter(|token| !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            is_offline: is_on("HF_HUB_OFFLINE") || is_on("TRANSFORMERS_OFFLINE"),
            asking_timeout: timeout("HF_HUB_ETAG_TIMEOUT"),
            download_timeout: timeout("HF_HUB_DOWNLOAD_TIMEOUT"),
        }
    }
}
