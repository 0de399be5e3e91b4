//! The one path that sends a request.

use std::any::Any;
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, USER_AGENT};
use serde_json::Value;
use tokio::time::timeout;

use super::Client;
use super::endpoint::{DirectCall, Engine};
use super::retries::Retries;
use crate::api::{GetIndex, OnProgress, RunJob, Steps, StepsLine, StepsProgress};
use crate::extra::check_complete;
use crate::param::{Args, Param};
use crate::request::{body, capability, checked_args, target};
use crate::{Error, ErrorKind, Method, Request, Result, Until};

const MAX_REPLY_BYTES: usize = 32 << 20;

impl Client {
    /// Sends a request and returns its reply.
    ///
    /// When the engine goes away and another takes over, a read is sent again. An action is sent
    /// again only if it had not begun, and a list of steps goes on where it was.
    ///
    /// # Errors
    ///
    /// The engine's own refusal; or the client's, for a bad parameter, an extension that the engine
    /// lacks, no engine, no reply in time, or a reply that is not JSON, is cut, is over 32 MiB or
    /// lacks the list that was asked for.
    pub async fn send<R: Request>(&self, request: R) -> Result<R::Reply> {
        let any = &request as &dyn Any;
        let done =
            match (any.downcast_ref::<Steps>().cloned(), any.downcast_ref::<RunJob>().cloned()) {
                (Some(steps), _) => self.steps_with_progress(steps, |_| {}).await?,
                (_, Some(job)) => self.steps_with_progress(job, |_| {}).await?,
                _ => return self.send_whole(&request).await,
            };
        request.reply(serde_json::to_value(done).unwrap_or_default())
    }

    /// Sends it from its start, as often as that is safe.
    pub(super) async fn send_whole<R: Request>(&self, request: &R) -> Result<R::Reply> {
        let mut retries = Retries::default();
        loop {
            match self.send_once(request, None).await {
                Err(error) => retries.allow(self, R::METHOD, error).await?,
                reply => return reply,
            }
        }
    }

    /// Whether the engine lists this extension.
    pub(crate) async fn has_capability(&self, capability: &str) -> Result<bool> {
        self.endpoint.engine().await?.lists(capability, self.send_whole(&GetIndex::new())).await
    }

    pub(crate) async fn send_once<R: Request>(
        &self,
        request: &R,
        on_progress: Option<&OnProgress>,
    ) -> Result<R::Reply> {
        let mut args = checked_args(request)?;
        self.add_author::<R>(&mut args);
        let body = body(&args)?;
        let engine = self.endpoint.engine().await?;
        let extensions = args.0.iter().filter_map(|(param, _)| capability(R::PATH, param));
        let route = R::IS_EXTENSION.then(|| R::PATH.to_owned());
        let value = request.needs_capability().map(str::to_owned);
        for needed in route.into_iter().chain(extensions).chain(value) {
            self.require_capability(&engine, &needed).await?;
        }
        let target = target(R::PATH, &args);
        let body = self
            .exchange(&engine, R::METHOD, &target, body, request.time_limit(), on_progress)
            .await?;
        let reply = request.reply(body)?;
        if !self.allows_incomplete_replies {
            check_complete(&reply)?;
        }
        Ok(reply)
    }

    /// Fills in the author of a note or a report.
    fn add_author<R: Request>(&self, args: &mut Args) {
        let is_author = |param: &Param| param.name == "agent" && !param.for_tools;
        if let Some(author) = R::params().into_iter().find(is_author)
            && !args.0.iter().any(|(param, _)| is_author(param))
        {
            args.0.push((author, self.client_name.clone()));
        }
    }

    async fn require_capability(&self, engine: &Engine, capability: &str) -> Result<()> {
        let index = async {
            let index = GetIndex::new();
            let limit = index.time_limit();
            index
                .reply(self.exchange(engine, Method::Get, GetIndex::PATH, None, limit, None).await?)
        };
        if engine.lists(capability, index).await? {
            return Ok(());
        }
        if !capability.contains('?') {
            let message = format!("this engine lacks the route {capability}");
            return Err(Error::new(ErrorKind::Unsupported, message)
                .with_next_action("Do it another way, or ask the person to do it."));
        }
        let message = format!("this engine lacks the extension {capability}, and would ignore it");
        Err(Error::new(ErrorKind::Unsupported, message).with_next_action("Call again without it."))
    }

    async fn exchange(
        &self,
        engine: &Engine,
        method: Method,
        target: &str,
        body: Option<String>,
        limit: Duration,
        on_progress: Option<&OnProgress>,
    ) -> Result<Value> {
        // The same limit holds in this process, so that a call does not depend on who hosts.
        if engine.url.len() + target.len() >= usize::from(u16::MAX) {
            return Err(too_long());
        }
        let (agent, client) = (&self.agent_name, &self.client_name);
        let user_agent = &format!("AIPM-Agent/{agent} ({client}) mcp:{client}");
        let call = DirectCall {
            url: &engine.url,
            method,
            target,
            body: body.as_deref(),
            user_agent,
            on_progress,
        };
        let round_trip = async {
            let (status, body) = match self.endpoint.call_directly(&call) {
                Some(reply) => reply.await.ok_or_else(|| {
                    self.endpoint.forget();
                    Error::new(ErrorKind::ConnectionLost, "the engine in this process was stopped")
                })?,
                None => self.over_http(engine, &call).await?,
            };
            parse(status, &body)
        };
        let outcome = timeout(limit, round_trip).await.unwrap_or_else(|_| {
            let message = format!("the engine gave no reply within {} s", limit.as_secs());
            Err(Error::new(ErrorKind::Timeout, message))
        });
        outcome.map_err(|error| match (method, error.kind()) {
            (
                Method::Post,
                ErrorKind::Timeout | ErrorKind::ConnectionLost | ErrorKind::ReplyCutShort,
            ) => error.with_next_action("It may have happened: look before you do it again."),
            _ => error,
        })
    }

    async fn over_http(&self, engine: &Engine, call: &DirectCall<'_>) -> Result<(u16, Vec<u8>)> {
        self.endpoint.check_listener(engine)?;
        let url = format!("{}{}", engine.url, call.target);
        let request = match (call.method, call.body) {
            (Method::Get, _) if call.target.starts_with(Until::PATH) => self.unpooled.get(url),
            (Method::Get, _) => self.pooled.get(url),
            (Method::Post, None) => self.unpooled.post(url).header(CONTENT_LENGTH, 0),
            (Method::Post, Some(body)) => self
                .unpooled
                .post(url)
                .header(CONTENT_TYPE, "application/json")
                .body(body.to_owned()),
        };
        let request = match call.on_progress {
            Some(_) => request.header(ACCEPT, StepsProgress::MEDIA_TYPE),
            None => request,
        };
        // A reqwest error names the URL, whose query may hold typed text, so none is passed on.
        let response = request.header(USER_AGENT, call.user_agent).send().await;
        let response = response.map_err(|error| self.transport_error(engine, &error))?;
        let has_progress = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|media_type| media_type == StepsProgress::MEDIA_TYPE);
        if let Some(on_progress) = call.on_progress.filter(|_| has_progress) {
            return read_lines(response, on_progress).await.inspect_err(|_| self.endpoint.forget());
        }
        let status = response.status().as_u16();
        Ok((status, read_body(response).await.map_err(|error| error.with_status(status))?))
    }

    fn transport_error(&self, engine: &Engine, error: &reqwest::Error) -> Error {
        if error.is_builder() {
            return too_long();
        }
        self.endpoint.forget();
        if error.is_connect() {
            return self.endpoint.refused(format!("no engine answers at {}", engine.url));
        }
        let message = format!("the connection to {} ended without an HTTP reply", engine.url);
        Error::new(ErrorKind::ConnectionLost, message)
    }
}

async fn read_body(mut response: reqwest::Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| cut_short())? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Passes on each line of progress, and gives the status and the body of the last line.
async fn read_lines(
    mut response: reqwest::Response,
    on_progress: &OnProgress,
) -> Result<(u16, Vec<u8>)> {
    let mut line = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(piece);
            if line.len() > MAX_REPLY_BYTES {
                return Err(too_large());
            }
            if !piece.ends_with(b"\n") {
                continue;
            }
            match serde_json::from_slice(&std::mem::take(&mut line)) {
                Ok(StepsLine::Progress(progress)) => on_progress.0(*progress),
                Ok(StepsLine::Reply { status, body }) => {
                    return Ok((status, body.to_string().into_bytes()));
                }
                Err(_) => {
                    let message = "a line of the reply is neither progress nor the answer";
                    return Err(Error::new(ErrorKind::InvalidReply, message));
                }
            }
        }
    }
    Err(Error::new(ErrorKind::ConnectionLost, "the engine ended during the list"))
}

fn parse(status: u16, body: &[u8]) -> Result<Value> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let error = match serde_json::from_slice(body) {
        Ok(Value::Object(fields)) => {
            let failed = fields.get("error").is_some_and(Value::is_string)
                && fields.get("ok") != Some(&Value::Bool(true));
            return match status {
                200..300 if !failed => Ok(Value::Object(fields)),
                _ => Err(Error::from_reply(status, fields)),
            };
        }
        Err(error) if error.is_eof() && !body.is_empty() => cut_short(),
        _ => Error::new(
            ErrorKind::InvalidReply,
            format!("the reply ({status}) is not a JSON object"),
        ),
    };
    Err(error.with_status(status))
}

fn too_long() -> Error {
    let message = "the arguments do not fit in a request line of 64 KiB";
    Error::new(ErrorKind::InvalidParams, message).with_next_action("Send less text.")
}

fn cut_short() -> Error {
    Error::new(ErrorKind::ReplyCutShort, "the reply was cut short")
}

fn too_large() -> Error {
    Error::new(ErrorKind::ReplyTooLarge, "the reply is over 32 MiB")
}
