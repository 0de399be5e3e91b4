//! Declaring a server.

use std::{fmt, io};

use futures_util::future::{BoxFuture, FutureExt};
use rmcp::model::{Implementation, InitializeResult, ServerCapabilities};
use serde_json::{Map, Value, json};

use crate::{Call, Tool, handler::Handler, lifecycle, logging, outcome::Layout};

/// An MCP server on standard input and output. The [crate's page](crate) has an example.
#[must_use = "start the server with `serve`"]
pub struct Server {
    handler: Handler,
    clean_up: BoxFuture<'static, ()>,
}

impl Server {
    /// A server without tools, that introduces itself with this name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        let info = InitializeResult::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(name, version));
        let handler = Handler { info, layout: Layout::Flat, tools: Vec::new(), hints: Vec::new() };
        Self { handler, clean_up: async {}.boxed() }
    }

    /// Tells a model how the tools work together.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.handler.info.instructions = Some(instructions.into());
        self
    }

    /// Answers `{"ok": true, "result": …}` or `{"ok": false, "error": {"code": …}}`.
    ///
    /// Otherwise a result is the handler's own object, or `{"ok": false, "code": …}`.
    pub fn enveloped(mut self) -> Self {
        self.handler.layout = Layout::Envelope;
        self
    }

    /// Describes `argument` in every tool that has it and does not describe it itself.
    pub fn hint(mut self, argument: impl Into<String>, hint: impl Into<String>) -> Self {
        self.handler.hints.push((argument.into(), hint.into()));
        self
    }

    /// Adds a tool. Tools are listed in the order they were added.
    pub fn tool(self, tool: Tool) -> Self {
        self.tools([tool])
    }

    /// Adds several tools, or an `Option` of one.
    pub fn tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.handler.tools.extend(tools);
        self
    }

    /// Runs `clean_up` after the last call has ended. It is dropped if it takes over 200 ms.
    pub fn on_exit(mut self, clean_up: impl Future<Output = ()> + Send + 'static) -> Self {
        self.clean_up = clean_up.boxed();
        self
    }

    /// The tools as a client gets them.
    pub fn listing(&self) -> Vec<Value> {
        self.handler.listing().iter().map(|tool| json!(tool)).collect()
    }

    /// Calls a tool without serving, in the name of `client`. Gives the JSON of its result or of its
    /// failure, or `None` if there is no such tool.
    pub fn call<'a>(
        &'a self,
        name: &str,
        arguments: Map<String, Value>,
        client: &str,
    ) -> Option<impl Future<Output = Result<Value, Value>> + Send + use<'a>> {
        let (tool, layout) = (self.handler.tool(name)?, self.handler.layout);
        let call = Call { client: Some(client.to_owned()), if_stopped: Default::default() };
        Some(async move {
            let mut ignored = Vec::new();
            let outcome = tool.call(arguments, call, &mut ignored).await;
            layout.body(outcome, ignored)
        })
    }

    /// Serves until the input ends or the process is told to stop.
    ///
    /// Call it from a plain `main`. It takes over the standard streams, logging and the panic
    /// hook, and brings its own Tokio runtime, so that no stuck task can delay the exit.
    ///
    /// # Errors
    ///
    /// If the system refuses a descriptor or a thread, or the client's first message is not a
    /// request.
    pub fn serve(self) -> io::Result<()> {
        logging::start();
        lifecycle::run(self.handler, self.clean_up)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.handler.info.server_info.name)
            .field("tools", &self.handler.tools)
            .finish_non_exhaustive()
    }
}
