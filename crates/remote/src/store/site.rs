//! A bucket, a container or a web server, and how to ask it for an object.

use std::sync::Arc;

use object_store::http::HttpBuilder;
use object_store::path::Path;
use object_store::{ObjectStore, RetryError};
use reqwest::{StatusCode, Url};
use tensorhold_tensor::{Error, ErrorKind, Result, ResultExt};

use super::cloud;
use super::service::{Service, retries};
use crate::{Remote, fault, network};

pub(super) struct Site {
    /// Such as `s3://bucket`.
    name: String,
    /// Where the credentials come from, for someone who is refused.
    credentials: &'static str,
    kind: Kind,
}

enum Kind {
    Cloud(Arc<dyn ObjectStore>),
    /// Keys here are percent-encoded, and each is asked for with the query of this URL.
    Web(Url, Service),
}

impl Site {
    /// The site of an address, and the key within it.
    pub fn at(remote: &Remote, scheme: &str, rest: &str) -> Result<(Self, String)> {
        if scheme.starts_with("http") {
            Self::web(scheme, rest)
        } else {
            Self::cloud(remote, scheme, rest)
        }
    }

    fn web(scheme: &str, rest: &str) -> Result<(Self, String)> {
        let url = Url::parse(&format!("{scheme}://{rest}")).map_err(|cause| {
            Error::invalid_request(format_args!("the address is not valid: {cause}"))
        })?;
        let unusable = |error: reqwest::Error| fault::of_transport(&error);
        let client = || network::client().https_only(scheme == "https");
        // This moves a name and a password into a header, which no redirect takes to another host.
        let plain = client().build().map_err(unusable)?;
        let request = plain.get(url).build().map_err(unusable)?;
        let client = match request.headers() {
            headers if headers.is_empty() => plain,
            headers => client().default_headers(headers.clone()).build().map_err(unusable)?,
        };
        let url = request.url().clone();
        let (name, key) = (url.origin().ascii_serialization(), url.path()[1..].to_owned());
        let credentials = "a signed link may have expired";
        Ok((Self { name, credentials, kind: Kind::Web(url, Service(client)) }, key))
    }

    fn cloud(remote: &Remote, scheme: &str, rest: &str) -> Result<(Self, String)> {
        let (place, query) =
            rest.split_once('?').map_or((rest, None), |(place, query)| (place, Some(query)));
        let (bucket, key) = place.split_once('/').unwrap_or((place, ""));
        if bucket.is_empty() || bucket.contains('@') || (query.is_some() && scheme != "az") {
            return Err(Error::invalid_request(format_args!(
                "the address must be {scheme}://BUCKET/KEY, with credentials in the environment"
            )));
        }
        let name = format!("{scheme}://{bucket}");
        let (store, credentials) = cloud::connect(remote, &name, query).in_file(&name)?;
        Ok((Self { name, credentials, kind: Kind::Cloud(store) }, key.into()))
    }

    pub fn is_web(&self) -> bool {
        matches!(self.kind, Kind::Web(..))
    }

    pub fn name_of(&self, key: &str) -> String {
        format!("{}/{key}", self.name)
    }

    /// The key of what `path` names, which is plain text, in the folder of key `folder`.
    pub fn key_in(&self, folder: &str, path: &str) -> Result<String> {
        let Kind::Web(url, _) = &self.kind else { return crate::remote::path_in(folder, path) };
        let mut url = url.clone();
        url.set_path(folder);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(crate::remote::path_in("", path)?.split('/'));
        }
        Ok(url.path()[1..].into())
    }

    /// What to ask, and for which path.
    pub fn locate(&self, key: &str) -> Result<(Arc<dyn ObjectStore>, Path)> {
        match &self.kind {
            Kind::Cloud(store) => {
                Ok((store.clone(), Path::parse(key).map_err(Error::invalid_request)?))
            }
            // A store for each object leaves the spelling of a signed URL as it was.
            Kind::Web(url, service) => {
                let mut url = url.clone();
                url.set_path(&format!("/{key}"));
                let builder = HttpBuilder::new().with_url(url).with_retry(retries());
                let store = builder.with_http_connector(service.clone()).build();
                Ok((Arc::new(store.map_err(|error| self.fault(error))?), Path::default()))
            }
        }
    }

    pub fn fault(&self, error: object_store::Error) -> Error {
        let reply = reply_of(&error);
        if let Some((reply, status)) = reply.and_then(|reply| Some((reply, reply.status()?))) {
            let code = reply.body().and_then(|body| body.split_once("<Code>")?.1.split_once('<'));
            return fault::of_status(status, code.map(|(code, _)| code), self.credentials);
        }
        match error {
            object_store::Error::NotSupported { .. } => {
                ErrorKind::Transfer("the server has stopped serving ranges".into()).into()
            }
            _ => fault::of_transport(&error),
        }
    }
}

pub(super) fn status_of(error: &object_store::Error) -> Option<StatusCode> {
    reply_of(error)?.status()
}

fn reply_of(error: &object_store::Error) -> Option<&RetryError> {
    fault::causes(error).find_map(|cause| cause.downcast_ref())
}
