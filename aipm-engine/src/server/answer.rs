//! What every request passes, over HTTP or from this process: the audit, the settings and its route.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{GetAudit, OnProgress};
use aipm_client::{Error, ErrorKind, MAX_BODY_BYTES, Method, Remedy, Request as _, Result};
use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use futures_util::FutureExt;
use serde_json::json;
use tracing::Instrument;

use crate::model::SecretMasks;
use crate::policy::query_mask;
use crate::routes::{self, Route};
use crate::services::{Call, State};
use crate::util::internal_error;

/// How soon a change of the settings reaches the calls that are open.
const SETTINGS_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Incoming<'a> {
    pub(super) method: &'a str,
    pub(super) path: &'a str,
    pub(super) query: &'a str,
    pub(super) user_agent: Option<&'a str>,
    pub(super) body: Body,
    pub(super) on_progress: Option<OnProgress>,
}

/// `admitted` is the guards' verdict. The body that it returns is JSON.
pub(super) async fn answer(
    state: Arc<State>,
    request: Incoming<'_>,
    admitted: Result<()>,
) -> (StatusCode, Vec<u8>) {
    let Incoming { method, path, query, user_agent, body, on_progress } = request;
    let routes: Vec<_> = routes::TABLE.iter().filter(|route| route.path == path).collect();
    let mut call = Call::new(state, agent(user_agent));
    let masks = call.secrets.masks.clone();
    call.on_progress = on_progress.map(|listener| masking(listener, masks.clone()));
    // What a web page or another user sent is not theirs to put before an agent or on the disk.
    let (path, query) = if admitted.is_ok() {
        (path, query)
    } else {
        (routes.first().map_or("/?", |it| it.path), "")
    };
    let audited = call.requests.begin(&call.agent, method, path, &query_mask::for_memory(query));

    let is_admitted = admitted.is_ok();
    let (status, body) = match admitted.and_then(|()| route(&routes, method)) {
        Ok(route) => {
            let span = tracing::debug_span!("request", method, path = route.path);
            run(route, &call, query, body).instrument(span).await
        }
        Err(refusal) => Err(refusal),
    }
    .map_or_else(|error| (status(error.kind()), failure(&error)), |body| (StatusCode::OK, body));
    audited.finish(status.as_u16());
    if is_admitted && status != StatusCode::SERVICE_UNAVAILABLE {
        call.store.log_query(&call.agent, path, &query_mask::for_disk(query), status.as_u16());
    }
    (status, masked(body, &masks))
}

/// A title, a terminal or a notification may show a secret too.
fn masked(body: Vec<u8>, masks: &SecretMasks) -> Vec<u8> {
    if masks.longest() == 0 {
        return body;
    }
    let mut json = serde_json::from_slice(&body).unwrap_or_default();
    masks.apply_to_json(&mut json);
    json.to_string().into_bytes()
}

fn masking(OnProgress(listener): OnProgress, masks: Arc<SecretMasks>) -> OnProgress {
    OnProgress(Arc::new(move |mut progress| {
        if masks.longest() > 0 {
            let mut json = json!(progress.result);
            masks.apply_to_json(&mut json);
            progress.result = serde_json::from_value(json).unwrap_or_default();
        }
        listener(progress);
    }))
}

fn route<'a>(routes: &[&'a Route], method: &str) -> Result<&'a Route> {
    match routes.iter().find(|route| route.method.as_str() == method) {
        Some(route) => Ok(route),
        None if routes.is_empty() => {
            Err(Error::new(ErrorKind::UnknownRoute, "there is no such route")
                .with_next_action("GET / lists the routes, and GET /?q=words finds one."))
        }
        None => {
            let methods: Vec<_> = routes.iter().map(|route| route.method.as_str()).collect();
            let message = format!("this route takes {}", methods.join(" or "));
            Err(Error::new(ErrorKind::MethodNotAllowed, message)
                .with_next_action("Call again with that method."))
        }
    }
}

async fn run(route: &Route, call: &Call, query: &str, body: Body) -> Result<Vec<u8>> {
    let works_while_paused = (route.method, route.path) == (Method::Get, GetAudit::PATH);
    let read_settings = || async {
        let settings = call.settings_files.refreshed().await?;
        if works_while_paused { Ok(()) } else { settings.check_running() }
    };
    read_settings().await?;
    let paused = async {
        loop {
            tokio::time::sleep(SETTINGS_INTERVAL).await;
            read_settings().await?;
        }
    };
    let reply = async {
        let body = read_body(body).await?;
        call.secrets.recall().await;
        if route.method == Method::Post {
            call.turns.check_open()?;
        }
        route.answer(call.clone(), query, &body).await
    };
    let reply = AssertUnwindSafe(reply).catch_unwind();
    let mut reply = pin!(reply.map(|it| it.unwrap_or_else(|_| Err(internal_error()))));
    let reply = tokio::select! {
        biased;
        // Steps see the pause themselves, and say how far they got.
        refusal = paused => reply.now_or_never().filter(Result::is_err).unwrap_or(refusal),
        reply = &mut reply => reply,
    };
    tracing::debug!(error = reply.as_ref().err().map(Error::code), "answered");
    reply
}

async fn read_body(body: Body) -> Result<Bytes> {
    axum::body::to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| {
        let message = format!("the body is cut short, or over {} KiB", MAX_BODY_BYTES >> 10);
        Error::new(ErrorKind::LimitReached, message)
    })
}

/// `name (client)` from our clients' `User-Agent`, or the start of any other.
fn agent(header: Option<&str>) -> String {
    let header = header.unwrap_or("unknown");
    let name = header.strip_prefix("AIPM-Agent/").and_then(|rest| rest.split(" mcp:").next());
    name.unwrap_or(header).chars().take(84).collect()
}

fn failure(error: &Error) -> Vec<u8> {
    let mut body = json!({
        "error": error.kind().code(),
        "message": error.message(),
        "next_action": error.next_action_with(Remedy::route),
    });
    // A client words these two for its own reader.
    if let Some(remedy) = error.remedy() {
        body["remedy"] = remedy.route().into();
        body["advice"] = error.advice().into();
    }
    for (name, value) in error.details() {
        body[name] = value.clone();
    }
    body.to_string().into_bytes()
}

fn status(kind: ErrorKind) -> StatusCode {
    use ErrorKind::*;
    match kind {
        InvalidParams | InvalidIntent | MissingText | MissingOption => StatusCode::BAD_REQUEST,
        ActionDenied | AppHidden | SecretRefused | ConsentNeeded | ConsentRefused
        | ForbiddenHost | ForbiddenOrigin | ForbiddenUser => StatusCode::FORBIDDEN,
        UnknownRoute | WindowNotFound | ElementNotFound | OptionNotFound | AppNotFound => {
            StatusCode::NOT_FOUND
        }
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Ambiguous | NotInForeground | TargetCovered | FocusNotApplied | AppBusy => {
            StatusCode::CONFLICT
        }
        AppExited => StatusCode::GONE,
        LimitReached => StatusCode::TOO_MANY_REQUESTS,
        Other => StatusCode::INTERNAL_SERVER_ERROR,
        Unsupported => StatusCode::NOT_IMPLEMENTED,
        Paused | EngineStopping => StatusCode::SERVICE_UNAVAILABLE,
        AppTimeout => StatusCode::GATEWAY_TIMEOUT,
        Storage => StatusCode::INSUFFICIENT_STORAGE,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}
