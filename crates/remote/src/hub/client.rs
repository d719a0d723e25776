//! The requests to the Hub.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::time::Duration;

use futures_util::TryStreamExt;
use hf_hub::{HFClient, HFError, HFRepository, RepoTypeModel};
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};
use tensorhold_tensor::{Error, ErrorKind, Result};

use super::address::Address;
use super::cache::is_hash;
use super::settings::Settings;
use super::tree::{Listed, Tree};
use crate::fault;
use crate::network::{self, ATTEMPTS, wait};

const CREDENTIALS: &str = "the repository may be misspelt, private or gated; log in with `hf auth login`, or set HF_TOKEN";
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MOST_LISTED: usize = 1 << 20;

pub(super) struct Hub {
    repository: HFRepository<RepoTypeModel>,
    /// Stays on the Hub's own host, whose reply is the one that names a file's hash.
    asking: Client,
    /// Follows a redirect anywhere, and leaves the token behind.
    following: Client,
    asking_timeout: Duration,
    token: Option<String>,
    files: Url,
    trees: Url,
}

pub(super) struct FileFacts {
    pub hash: String,
    pub size: u64,
}

impl Hub {
    pub fn new(settings: &Settings, address: &Address) -> Result<Self> {
        let Address { owner, name, .. } = address;
        let url = |path| {
            Url::parse(&format!("{}/{path}", settings.endpoint)).map_err(|cause| {
                Error::invalid_request(format_args!("HF_ENDPOINT is not valid: {cause}"))
            })
        };
        let files = url(format!("{owner}/{name}/resolve"))?;
        let trees = url(format!("api/models/{owner}/{name}/tree"))?;
        let origin = files.origin();
        let at_home = Policy::custom(move |hop| {
            if hop.url().origin() == origin && hop.previous().len() < 10 {
                hop.follow()
            } else {
                hop.stop()
            }
        });
        let client = |redirects, timeout| {
            let client = network::client().read_timeout(timeout).redirect(redirects);
            client.build().map_err(|error| fault::of_transport(&error))
        };
        let following = client(Policy::default(), settings.download_timeout)?;
        let hub = HFClient::builder()
            .endpoint(&settings.endpoint)
            // Given none, it would look for one itself. What cannot be a header is not sent.
            .token(settings.token.as_deref().unwrap_or("\n"))
            .client(following.clone())
            .retry_max_attempts(ATTEMPTS)
            .retry_base_delay(FIRST_PAUSE);
        Ok(Self {
            repository: hub.build().map_err(cause)?.model(owner, name),
            asking: client(at_home, settings.asking_timeout)?,
            following,
            asking_timeout: settings.asking_timeout,
            token: settings.token.clone(),
            files,
            trees,
        })
    }

    /// The timeout is for all tries together, since a cache may be waiting to stand in.
    pub fn commit_of(&self, revision: &str) -> Result<String> {
        let info = wait(async {
            let info = self.repository.info().revision(revision).send();
            let info = tokio::time::timeout(self.asking_timeout, info).await;
            info.map_err(|_| ErrorKind::Transfer("the Hub did not answer in time".into()))?
                .map_err(cause)
        })?;
        info.sha.filter(|commit| is_hash(commit)).ok_or_else(|| lacks("commit"))
    }

    /// `hf-hub` takes the token to any host that is named for the next page, and may never stop.
    pub fn tree(&self, commit: &str) -> Result<Tree> {
        let mut url = below(&self.trees, [commit]);
        let (mut entries, mut query) = (BTreeMap::new(), Some("recursive=true".to_owned()));
        while query.is_some() {
            url.set_query(query.as_deref());
            let known = entries.len();
            let page;
            (page, query) = retrying(async || self.page(url.clone()).await)?;
            entries.extend(page.into_iter().map(|entry| (entry.path.clone(), entry)));
            if query.is_some() && (entries.len() == known || entries.len() > MOST_LISTED) {
                return Err(Error::malformed("the Hub's list of files does not end"));
            }
        }
        Ok(Tree::of(entries.into_values()))
    }

    /// A part of a list, and the query that asks for the next.
    async fn page(&self, url: Url) -> Result<(Vec<Listed>, Option<String>)> {
        let reply = self.send(self.following.get(url)).await?;
        let mut links = text(&reply, "link").unwrap_or_default().split('<');
        let next = links.find_map(|link| link.split_once('>').filter(|it| it.1.contains("next")));
        let query = next.map(|(url, _)| url.split_once('?').unwrap_or_default().1.into());
        let body = reply.bytes().await.map_err(|error| fault::of_transport(&error))?;
        let unreadable = |_| ErrorKind::Transfer("the reply is not a list of files".into());
        Ok((serde_json::from_slice(&body).map_err(unreadable)?, query))
    }

    /// `hf-hub` asks this of the host that a large file is redirected to, which does not know.
    pub fn facts(&self, commit: &str, path: &str) -> Result<FileFacts> {
        let url = below(&self.files, [commit].into_iter().chain(path.split('/')));
        let reply = retrying(async || self.send(self.asking.head(url.clone())).await)?;
        let header = |names: &[&str]| names.iter().find_map(|name| text(&reply, name));
        let hash = header(&["x-linked-etag", "etag"])
            .map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        let size = header(&["x-linked-size", "content-length"]).and_then(|size| size.parse().ok());
        Ok(FileFacts {
            hash: hash.filter(|hash| is_hash(hash)).ok_or_else(|| lacks("hash"))?.into(),
            size: size.ok_or_else(|| lacks("size"))?,
        })
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let request = self.token.iter().fold(request, |request, token| request.bearer_auth(token));
        let reply = request.send().await.map_err(|error| fault::of_transport(&error))?;
        match reply.status().as_u16() {
            400.. => Err(refusal(reply.status(), text(&reply, "x-error-code"))),
            _ => Ok(reply),
        }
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

fn below<'a>(url: &Url, parts: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = url.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.extend(parts);
    }
    url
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
