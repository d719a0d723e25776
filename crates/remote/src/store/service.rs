//! The HTTP client under `object_store`. Its own would send secrets along with a redirect.

use std::time::Duration;

use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService,
};
use object_store::{BackoffConfig, ClientOptions, RetryConfig};
use reqwest::header::{CONTENT_DISPOSITION, RETRY_AFTER};

const RETRIES: usize = 6;
/// No retry starts later than this after the first try.
const RETRY_TIME: Duration = Duration::from_secs(45);

pub(super) fn retries() -> RetryConfig {
    let backoff = BackoffConfig {
        init_backoff: Duration::from_millis(100),
        max_backoff: Duration::from_secs(5),
        base: 2.5,
    };
    RetryConfig { backoff, max_retries: RETRIES, retry_timeout: RETRY_TIME }
}

#[derive(Clone, Debug)]
pub(super) struct Service(pub reqwest::Client);

impl HttpConnector for Service {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl HttpService for Service {
    /// Waits as long as a busy server asks, before `object_store` tries again.
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mut response = self.0.call(request).await?;
        // It holds the file's name, and `object_store` refuses a reply where that is not ASCII.
        response.headers_mut().remove(CONTENT_DISPOSITION);
        let seconds =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        if let (429 | 503, Some(seconds)) = (response.status().as_u16(), seconds) {
            tokio::time::sleep(Duration::from_secs(seconds).min(RETRY_TIME / 2)).await;
        }
        Ok(response)
    }
}
