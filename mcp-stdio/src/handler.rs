//! Answers the requests that `rmcp` has parsed.

use std::{any::Any, convert::Infallible, panic::AssertUnwindSafe, time::Duration};

use futures_util::FutureExt;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, InitializeResult, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, Tool as Listing,
    },
    service::RequestContext,
};
use tokio::time::{Instant, sleep};

use crate::{Call, Failure, Tool, outcome::Layout};

/// Often enough for hosts that give up on a call after five silent seconds.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Handler {
    pub(crate) info: InitializeResult,
    pub(crate) layout: Layout,
    pub(crate) tools: Vec<Tool>,
    /// For an argument of this name, in every tool that has no hint of its own for it.
    pub(crate) hints: Vec<(String, String)>,
}

impl Handler {
    pub(crate) fn listing(&self) -> Vec<Listing> {
        self.tools.iter().map(|tool| tool.listing(&self.hints)).collect()
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> InitializeResult {
        self.info.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listing()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = &*request.name;
        let Some(tool) = self.tool(name) else {
            let message = format!("There is no tool `{name}`. See tools/list.");
            return Err(ErrorData::invalid_params(message, None));
        };
        let client = context.client_info().map(|client| client.name);
        let call = Call { client, if_stopped: Default::default() };
        let started = Instant::now();
        let mut ignored = Vec::new();

        let running = tool.call(request.arguments.unwrap_or_default(), call.clone(), &mut ignored);
        let guarded = AssertUnwindSafe(running).catch_unwind();
        let outcome = tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(interrupted().with_all(call.progress())),
            caught = guarded => caught.unwrap_or_else(|panic| Err(panicked(&*panic))),
            never = report_progress(&context, started) => match never {},
        };

        let code = outcome.as_ref().map_or_else(Failure::code, |_| "ok");
        tracing::debug!(tool = tool.name(), code, elapsed = ?started.elapsed(), "call ended");
        Ok(self.layout.render(outcome, ignored).into())
    }
}

/// Keeps the client waiting, if it asked for progress. The figure is the seconds gone by.
async fn report_progress(context: &RequestContext<RoleServer>, started: Instant) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    loop {
        sleep(PROGRESS_INTERVAL).await;
        let progress =
            ProgressNotificationParam::new(token.clone(), started.elapsed().as_secs() as f64);
        // Sending fails only once the client is gone, and that cancels the call.
        let _ = context.peer.notify_progress(progress).await;
    }
}

/// Reaches the client only at exit: `rmcp` sends no answer to a call that the client cancelled.
fn interrupted() -> Failure {
    Failure::new(
        "server_stopped",
        "The server was told to stop before the call ended.",
        "Reconnect, and check what took effect before you repeat the call.",
    )
}

fn panicked(payload: &(dyn Any + Send)) -> Failure {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    Failure::internal(formatted.or(payload.downcast_ref().copied()).unwrap_or("a panic"))
}
