//! The runtime and the HTTP client that every request uses.

use std::sync::LazyLock;
use std::time::Duration;

use reqwest::ClientBuilder;
use tensorhold_tensor::Result;
use tokio::runtime::{Builder, Runtime};
use tokio::task::coop::unconstrained;

/// How often a transfer that breaks off is started.
pub(crate) const ATTEMPTS: usize = 3;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest silence of a server.
pub(crate) const READ_TIMEOUT: Duration = Duration::from_secs(30);

static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(|| {
    let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    let mut builder = Builder::new_multi_thread();
    Ok(builder.worker_threads(workers).thread_name("tensorhold-remote").enable_all().build()?)
});

/// Runs `work` on this thread, so that it can borrow, while the runtime serves its sockets and timers.
pub(crate) fn wait<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let _entered = RUNTIME.as_ref().map_err(Clone::clone)?.enter();
    // Inside a caller's task, tokio would stop the work when that task's budget is spent, for good.
    pollster::block_on(unconstrained(work))
}

pub(crate) fn client() -> ClientBuilder {
    ClientBuilder::new()
        .user_agent(concat!("tensorhold/", env!("CARGO_PKG_VERSION")))
        // On a redirect it would carry a signed query to the next host.
        .referer(false)
        // Ranges are faster on connections of their own.
        .http1_only()
        // Lengths and ranges must count the bytes as they are stored.
        .no_gzip()
        .no_brotli()
        .no_deflate()
        .no_zstd()
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
}
