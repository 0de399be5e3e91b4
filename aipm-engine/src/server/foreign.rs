//! Other makes of engine, which are used where they answer and are otherwise left alone.

use std::net::SocketAddr;
use std::path::Path;
use std::pin::Pin;
use std::time::Duration;

use aipm_client::api::GetIndex;
use aipm_client::{Client, ErrorKind, Locator, Result, local};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::store::folder;
use crate::util::ENGINE_NAME;

/// Some systems take seconds to refuse a connection on loopback.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(400);

/// The URL of the vendor's engine, if that answers.
pub(crate) async fn vendors_engine() -> Option<String> {
    local::vendors_dir().filter(|it| it.is_dir())?;
    let url = local::vendors_url()?;
    if let Ok(address) = url.trim_start_matches("http://").parse::<SocketAddr>()
        && address.ip().is_loopback()
    {
        timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await.ok()?.ok()?;
    }
    if_foreign(url).await
}

/// One that is published in our folder without taking our lock.
pub(super) async fn published_in(data_dir: &Path) -> Option<String> {
    if_foreign(local::published_endpoint(data_dir).filter(|_| !folder::is_served(data_dir))?).await
}

async fn if_foreign(url: String) -> Option<String> {
    let client = Client::builder().locator(Published(url.clone())).build().ok()?;
    let is_foreign = match client.send(GetIndex::new()).await {
        Ok(index) => index.version.is_some() && index.name.as_deref() != Some(ENGINE_NAME),
        Err(error) => error.kind() == ErrorKind::Paused,
    };
    is_foreign.then_some(url)
}

/// A URL that was looked up, so that the client checks whose the listener is.
#[derive(Debug)]
struct Published(String);

impl Locator for Published {
    fn locate(&self) -> Pin<Box<dyn Future<Output = Result<String>> + Send + '_>> {
        Box::pin(async { Ok(self.0.clone()) })
    }
}
