//! One route: a typed function, and what the catalogue says of it.

use std::collections::BTreeMap;

use aipm_client::{Method, Request, Result, body_object};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use crate::services::Call;
use crate::util::internal_error;

/// Takes a request's query and its body.
type Handler = Box<dyn Fn(Call, &str, &[u8]) -> BoxFuture<'static, Result<Vec<u8>>> + Send + Sync>;

pub(crate) struct Route {
    pub(crate) method: Method,
    pub(crate) path: &'static str,
    pub(super) tool: &'static str,
    pub(super) does: &'static str,
    /// More words to find it by, in English and Portuguese.
    pub(super) words: &'static str,
    pub(super) parameters: Vec<&'static str>,
    pub(super) capabilities: Vec<String>,
    handler: Handler,
}

#[derive(Serialize)]
struct WithClamped<T, C> {
    #[serde(flatten)]
    reply: T,
    /// The sizes that were out of range, each with the bound that was used instead.
    clamped: C,
}

impl Route {
    pub(super) fn new<R, T, F>(
        handler: fn(Call, R) -> F,
        tool: &'static str,
        does: &'static str,
        words: &'static str,
    ) -> Self
    where
        R: Request,
        T: Serialize,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let answer = move |call, parsed: Result<(R, BTreeMap<&'static str, u32>)>| async move {
            let (request, clamped) = parsed?;
            let reply = handler(call, request).await?;
            let body = match clamped.is_empty() {
                true => serde_json::to_vec(&reply),
                false => serde_json::to_vec(&WithClamped { reply, clamped }),
            };
            body.map_err(|_| internal_error())
        };
        let (parameters, capabilities) = (R::parameters(), R::capabilities());
        let handler: Handler =
            Box::new(move |call, query, body| answer(call, R::from_http(query, body)).boxed());
        Self {
            method: R::METHOD,
            path: R::PATH,
            tool,
            does,
            words,
            parameters,
            capabilities,
            handler,
        }
    }

    /// Leaves the queries that are no `R` to another route at the same path.
    pub(super) fn or_else<R: Request>(self, other: Self) -> Self {
        let own = self.handler;
        let handler: Handler = Box::new(move |call, query, body| match R::from_query(query) {
            Ok(_) => own(call, query, body),
            Err(_) => (other.handler)(call, query, body),
        });
        Self { handler, ..self }
    }

    /// Leaves the requests that have this parameter to another route at the same path.
    pub(super) fn unless_given(mut self, name: &'static str, other: Self) -> Self {
        self.parameters.push(name);
        let new = Vec::from_iter(
            other.capabilities.into_iter().filter(|it| !self.capabilities.contains(it)),
        );
        self.capabilities.extend(new);
        let own = self.handler;
        let handler: Handler = Box::new(move |call, query, body| {
            let is_given = form_urlencoded::parse(query.as_bytes()).any(|(key, _)| key == name)
                || body_object(body).is_ok_and(|it| it.get(name).is_some_and(|it| !it.is_null()));
            if is_given { (other.handler)(call, query, body) } else { own(call, query, body) }
        });
        Self { handler, ..self }
    }

    pub(crate) fn answer(
        &self,
        call: Call,
        query: &str,
        body: &[u8],
    ) -> BoxFuture<'static, Result<Vec<u8>>> {
        (self.handler)(call, query, body)
    }
}
