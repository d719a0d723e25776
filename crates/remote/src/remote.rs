//! The settings, and the choice of a source by its scheme.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{env, fmt};

use tensorhold_tensor::{Error, Input, Options, Result, normalize_path};

/// How far the download of a whole file has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The file's address, without any secret.
    pub name: &'a str,
    /// The bytes that have arrived.
    pub done: u64,
    /// The file's size.
    pub total: u64,
}

type Listener = dyn Fn(Download<'_>) + Send + Sync;

/// How to reach stores and the Hub. By default, as the environment says.
///
/// ```
/// let remote = tensorhold_remote::Remote::new()
///     .set("HF_HUB_OFFLINE", "1")
///     .on_download(|file| eprintln!("{}: {} of {} bytes", file.name, file.done, file.total));
/// let error = remote.open("hf://nobody/nothing", &Default::default()).unwrap_err();
/// assert!(error.to_string().contains("not in the cache"));
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Remote {
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) merge_gap: Option<u64>,
    listener: Option<Arc<Listener>>,
}

impl Remote {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a setting in place of the environment variable of that name, such as
    /// `AWS_ENDPOINT_URL`, `GOOGLE_SERVICE_ACCOUNT`, `AZURE_STORAGE_ACCOUNT_NAME` or `HF_TOKEN`.
    pub fn set(mut self, variable: &str, value: impl Into<String>) -> Self {
        self.settings.insert(variable.to_ascii_uppercase(), value.into());
        self
    }

    /// Fetches the rows of a slice in one request where no more than this lies between them.
    ///
    /// The default, 1 KiB, is about what a request's own headers weigh, and so transfers the least.
    /// A larger gap makes fewer requests, which is faster and cheaper for narrow column slices.
    pub fn merge_gap(mut self, bytes: u64) -> Self {
        self.merge_gap = Some(bytes);
        self
    }

    /// Calls `listener` as a file is fetched whole: one from the Hub, or one whose server cannot
    /// serve ranges.
    pub fn on_download(mut self, listener: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Opens the file or folder at an address. The input's name, which errors show, has no query
    /// and no password.
    pub fn open(&self, address: &str, options: &Options) -> Result<Input> {
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        let needs = |feature| {
            Error::unsupported(format_args!(
                "{scheme}:// addresses need the cargo feature \"{feature}\""
            ))
        };
        match &*scheme.to_ascii_lowercase() {
            #[cfg(feature = "hub")]
            "hf" => crate::hub::open(self, rest, options),
            #[cfg(feature = "object-store")]
            scheme @ ("http" | "https" | "s3" | "gs" | "az") => {
                crate::store::open(self, scheme, rest, options)
            }
            #[allow(unreachable_patterns, reason = "it is reached when a feature is off")]
            "hf" => Err(needs("hub")),
            #[allow(unreachable_patterns, reason = "it is reached when a feature is off")]
            "http" | "https" | "s3" | "gs" | "az" => Err(needs("object-store")),
            _ => Err(Error::unsupported(format_args!(
                "{scheme}:// is not known; an address starts with hf://, https://, http://, s3://, gs:// or az://"
            ))),
        }
    }

    /// A setting or else the environment's variable, unless it is empty.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let value = self.settings.get(name).cloned().or_else(|| env::var(name).ok());
        value.filter(|value| !value.is_empty())
    }

    pub(crate) fn report(&self, name: &str, done: u64, total: u64) {
        if let Some(listener) = &self.listener {
            listener(Download { name, done, total });
        }
    }
}

/// Shows no values, since they may be secrets.
impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote").field(&self.settings.keys()).finish()
    }
}

/// The text of a path that is an address, which starts with a scheme and `://`.
///
/// ```
/// use tensorhold_remote::as_address;
///
/// assert!(as_address("s3://models/gpt2.pt".as_ref()).is_some());
/// assert!(as_address("./s3://models/gpt2.pt".as_ref()).is_none());
/// ```
pub fn as_address(path: &Path) -> Option<&str> {
    // One letter is a drive's.
    let is_scheme = |word: &str| {
        word.len() > 1 && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"+-".contains(&it))
    };
    path.to_str().filter(|text| text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)))
}

/// An address without its query and fragment, which may be secret and are no part of a file's name.
///
/// ```
/// assert_eq!(tensorhold_remote::without_query("https://a.example/m.pt?sig=1"), "https://a.example/m.pt");
/// ```
pub fn without_query(address: &str) -> &str {
    address.find(['?', '#']).map_or(address, |end| &address[..end])
}

/// Whether a switch's value turns it on.
pub(crate) fn is_on(value: String) -> bool {
    ["1", "on", "y", "yes", "true"].contains(&&*value.to_ascii_lowercase())
}

/// The path of a file in `folder`, given one that came out of a model.
pub(crate) fn path_in(folder: &str, path: &str) -> Result<String> {
    // A URL parser drops tabs and newlines, which would turn ".\t." into "..".
    if path.contains(char::is_control) {
        return Err(Error::malformed("the path has a control character").in_member(path));
    }
    let parts = [folder, &normalize_path(path)?];
    Ok(Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("/"))
}
