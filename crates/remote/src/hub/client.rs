//! The requests to the Hub.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::time::Duration;

use futures_util::TryStreamExt;
use hf_hub::repository::RepoTreeEntry;
use hf_hub::{HFClient, HFError, HFRepository, RepoTypeModel};
use reqwest::redirect::Policy;
use reqwest::{Client, Response, StatusCode, Url};
use tensorhold_tensor::{Error, ErrorKind, Result};

use super::address::Address;
use super::cache::is_hash;
use super::settings::Settings;
use crate::fault;
use crate::network::{self, ATTEMPTS, wait};

const CREDENTIALS: &str = "the repository may be misspelt, private or gated; log in with `hf auth login`, or set HF_TOKEN";
const FIRST_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Hub {
    repository: HFRepository<RepoTypeModel>,
    /// Stays on the Hub's own host, whose reply is the one that names a file's hash.
    asking: Client,
    token: Option<String>,
    files: Url,
}

pub(super) struct FileFacts {
    pub hash: String,
    pub size: u64,
}

impl Hub {
    pub fn new(settings: &Settings, address: &Address) -> Result<Self> {
        let files = format!("{}/{}/{}/resolve", settings.endpoint, address.owner, address.name);
        let files = Url::parse(&files).map_err(|cause| {
            Error::invalid_request(format_args!("HF_ENDPOINT is not valid: {cause}"))
        })?;
        let origin = files.origin();
        let at_home = Policy::custom(move |hop| {
            if hop.url().origin() == origin && hop.previous().len() < 10 {
                hop.follow()
            } else {
                hop.stop()
            }
        });
        let client = |redirects| {
            let client = network::client().read_timeout(settings.timeout).redirect(redirects);
            client.build().map_err(|error| fault::of_transport(&error))
        };
        let hub = HFClient::builder()
            .endpoint(&settings.endpoint)
            // Given none, it would look for one itself. What cannot be a header is not sent.
            .token(settings.token.as_deref().unwrap_or("\n"))
            .client(client(Policy::default())?)
            .retry_max_attempts(ATTEMPTS)
            .retry_base_delay(FIRST_PAUSE);
        let repository = hub.build().map_err(cause)?.model(&address.owner, &address.name);
        Ok(Self { repository, asking: client(at_home)?, token: settings.token.clone(), files })
    }

    pub fn commit_of(&self, revision: &str) -> Result<String> {
        let info =
            wait(async { self.repository.info().revision(revision).send().await.map_err(cause) })?;
        info.sha.filter(|commit| is_hash(commit)).ok_or_else(|| lacks("commit"))
    }

    /// Every file's size, by its path.
    pub fn files(&self, commit: &str) -> Result<BTreeMap<String, u64>> {
        let file = async |entry| match entry {
            RepoTreeEntry::File { path, size, .. } => Ok(Some((path, size))),
            RepoTreeEntry::Directory { .. } => Ok(None),
        };
        wait(async {
            let tree = self.repository.list_tree().revision(commit).recursive(true).send();
            tree.map_err(cause)?.try_filter_map(file).try_collect().await.map_err(cause)
        })
    }

    /// `hf-hub` asks this of the host that a large file is redirected to, which does not know.
    pub fn facts(&self, commit: &str, path: &str) -> Result<FileFacts> {
        let mut url = self.files.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.push(commit).extend(path.split('/'));
        }
        let ask = async || {
            let request = self.asking.head(url.clone());
            let request =
                self.token.iter().fold(request, |request, token| request.bearer_auth(token));
            let reply = request.send().await.map_err(|error| fault::of_transport(&error))?;
            let header = |names: &[&str]| names.iter().find_map(|name| text(&reply, name));
            if reply.status().as_u16() >= 400 {
                return Err(refusal(reply.status(), header(&["x-error-code"])));
            }
            let hash = header(&["x-linked-etag", "etag"])
                .map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
            let size =
                header(&["x-linked-size", "content-length"]).and_then(|size| size.parse().ok());
            Ok(FileFacts {
                hash: hash.filter(|hash| is_hash(hash)).ok_or_else(|| lacks("hash"))?.into(),
                size: size.ok_or_else(|| lacks("size"))?,
            })
        };
        retrying(ask)
    }

    /// Writes a file of a commit, and goes on from where a reply breaks off.
    pub fn download(
        &self,
        commit: &str,
        path: &str,
        size: u64,
        file: &mut File,
        report: impl Fn(u64),
    ) -> Result<()> {
        let mut done = 0;
        retrying(async || {
            let request = self.repository.download_file_stream().filename(path).revision(commit);
            let rest = (0 < done && done < size).then_some(done..size);
            let is_resuming = rest.is_some();
            let (len, mut body) = request.maybe_range(rest).send().await.map_err(cause)?;
            if !is_resuming || len != Some(size - done) {
                done = 0;
                file.set_len(0)?;
                file.rewind()?;
            }
            while done <= size
                && let Some(bytes) = body.try_next().await.map_err(cause)?
            {
                file.write_all(&bytes)?;
                done += bytes.len() as u64;
                report(done);
            }
            if done == size { Ok(()) } else { Err(fault::wrong_length(done, size)) }
        })
    }
}

fn retrying<T>(mut attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    wait(async {
        for pause in (1..ATTEMPTS as u32).map(|tries| FIRST_PAUSE * 5_u32.pow(tries - 1)) {
            match attempt().await {
                Err(error) if matches!(error.kind(), ErrorKind::Transfer(_)) => {
                    tokio::time::sleep(pause).await
                }
                outcome => return outcome,
            }
        }
        attempt().await
    })
}

fn text<'a>(reply: &'a Response, header: &str) -> Option<&'a str> {
    reply.headers().get(header)?.to_str().ok()
}

fn lacks(what: &str) -> Error {
    Error::malformed(format_args!("the Hub's reply names no {what}"))
}

fn refusal(status: StatusCode, code: Option<&str>) -> Error {
    match (status, code) {
        (StatusCode::NOT_FOUND, Some("RevisionNotFound")) => {
            Error::invalid_request("not found: the repository has no such revision")
        }
        _ => fault::of_status(status, code, CREDENTIALS),
    }
}

fn cause(error: HFError) -> Error {
    match error {
        HFError::Http { context }
        | HFError::AuthRequired { context }
        | HFError::Forbidden { context }
        | HFError::Conflict { context }
        | HFError::RateLimited { context, .. }
        | HFError::RepoNotFound { context: Some(context), .. }
        | HFError::RevisionNotFound { context: Some(context), .. }
        | HFError::EntryNotFound { context: Some(context), .. } => {
            refusal(context.status, context.error_code.as_deref())
        }
        other => fault::of_transport(&other),
    }
}
