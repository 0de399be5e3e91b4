use std::pin::Pin;

use super::Client;
use crate::{Request, Result};

/// A request that is about to be sent. Set its options, then `await` it. That of a blocking client
/// has `run` instead.
#[derive(Debug)]
#[must_use = "nothing is sent until the call is awaited or run"]
pub struct Call<'a, R, C = Client> {
    pub(crate) client: &'a C,
    pub(crate) request: R,
}

impl<'a, R: Request> IntoFuture for Call<'a, R> {
    type Output = Result<R::Reply>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.client.send(self.request))
    }
}
