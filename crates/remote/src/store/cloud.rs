//! A client for a bucket or a container, with its credentials.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use object_store::ObjectStore;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use reqwest::redirect::Policy;
use tensorhold_tensor::{Error, ErrorKind, Result};

use super::service::{Service, retries};
use crate::remote::is_on;
use crate::{Remote, fault, network};

/// With none set, credentials are sought from the cloud's own machine, which elsewhere never answers.
const SEARCH_TIME: Duration = Duration::from_secs(10);

/// The store at `url`, and the advice for someone whom it refuses. `sas` is an Azure signature.
pub(super) fn connect(
    remote: &Remote,
    url: &str,
    sas: Option<&str>,
) -> Result<(Arc<dyn ObjectStore>, &'static str)> {
    // A redirect would take a session's token along.
    let client = network::client().redirect(Policy::none()).build();
    let service = Service(client.map_err(|error| fault::of_transport(&error))?);
    // The three builders have the same methods, and no trait in common.
    macro_rules! build {
        ($builder:expr, $prefix:literal, $Key:ident, $advice:literal) => {{
            let mut builder =
                $builder.with_url(url).with_retry(retries()).with_http_connector(service);
            for (key, value) in settings(remote, $prefix)? {
                builder = builder.with_config(key, value);
            }
            let is_public = builder.get_config_value(&$Key::SkipSignature).is_some_and(is_on);
            let store = builder.build().map_err(Error::invalid_request)?;
            if !is_public {
                require(store.credentials().get_credential(), $advice)?;
            }
            Ok((Arc::new(store), $advice))
        }};
    }
    match &url[..2] {
        "s3" => build!(
            AmazonS3Builder::from_env(),
            "AWS_",
            AmazonS3ConfigKey,
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true for a public bucket"
        ),
        "gs" => build!(
            GoogleCloudStorageBuilder::from_env(),
            "GOOGLE_",
            GoogleConfigKey,
            "set GOOGLE_APPLICATION_CREDENTIALS, or GOOGLE_SKIP_SIGNATURE=true for a public bucket"
        ),
        _ => build!(
            sas.into_iter().fold(MicrosoftAzureBuilder::from_env(), |builder, sas| {
                builder.with_config(AzureConfigKey::SasKey, sas)
            }),
            "AZURE_",
            AzureConfigKey,
            "set AZURE_STORAGE_ACCOUNT_KEY, or AZURE_SKIP_SIGNATURE=true for a public container"
        ),
    }
}

/// Asked for here, credentials that are not to be had cannot pass for an object that is absent.
fn require<T>(search: impl Future<Output = object_store::Result<T>>, advice: &str) -> Result<()> {
    network::wait(async {
        match tokio::time::timeout(SEARCH_TIME, search).await {
            Ok(Ok(_)) => Ok(()),
            _ => Err(ErrorKind::Denied(format!("no credentials were obtained; {advice}")).into()),
        }
    })
}

/// The caller's settings for one cloud.
fn settings<'a, Key: FromStr>(remote: &'a Remote, prefix: &str) -> Result<Vec<(Key, &'a str)>> {
    let parse = |(name, value): (&String, &'a String)| match name.to_ascii_lowercase().parse() {
        Ok(key) => Ok((key, &**value)),
        Err(_) => Err(Error::invalid_request(format_args!("there is no setting {name}"))),
    };
    remote.settings.iter().filter(|(name, _)| name.starts_with(prefix)).map(parse).collect()
}
