//! A blocking MCP client that shares no code with the servers.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    process::{ChildStdin, ChildStdout, ExitStatus},
    sync::{
        Arc, Condvar, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use serde_json::{Value, json};

use crate::{Process, Signal, WAIT_TIMEOUT};

/// A running MCP server. Calls may come from several threads. Dropping it ends the server.
#[derive(Debug)]
pub struct Mcp {
    input: Mutex<Option<ChildStdin>>,
    process: Mutex<Process>,
    inbox: Arc<(Mutex<Inbox>, Condvar)>,
    next_id: AtomicU64,
}

#[derive(Debug, Default)]
struct Inbox {
    responses: HashMap<u64, Value>,
    notifications: Vec<Value>,
    /// Why nothing more will come.
    ended: Option<String>,
}

/// A request that has been sent.
#[derive(Debug)]
#[must_use = "wait for it or cancel it"]
pub struct Pending<'a> {
    server: &'a Mcp,
    id: u64,
}

/// The result of a tool call.
#[derive(Clone, Debug)]
pub struct Reply {
    /// `isError`.
    pub is_error: bool,
    /// `structuredContent`.
    pub body: Value,
    /// The text that a model reads.
    pub text: String,
}

impl Mcp {
    pub(crate) fn attach(mut process: Process) -> Self {
        let (input, output) = (process.child.stdin.take(), process.child.stdout.take().unwrap());
        let inbox = Arc::<(Mutex<Inbox>, Condvar)>::default();
        let filled = Arc::clone(&inbox);
        thread::spawn(move || receive(output, &filled.0, &filled.1));
        Self { input: input.into(), process: process.into(), inbox, next_id: 1.into() }
    }

    /// Does the handshake and returns the server's half of it.
    pub fn initialize(&self, revision: &str, client: &str) -> Value {
        let info = json!({ "name": client, "version": "1" });
        let hello = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": info });
        let mut response = self.request("initialize", hello).response();
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        response["result"].take()
    }

    /// The tool list.
    pub fn tools(&self) -> Vec<Value> {
        let mut response = self.request("tools/list", json!({})).response();
        serde_json::from_value(response["result"]["tools"].take()).unwrap()
    }

    /// Calls a tool that must succeed, and returns its whole `structuredContent`.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.begin(tool, arguments).reply().ok()
    }

    /// Calls a tool that must fail, and returns its whole `structuredContent`.
    #[track_caller]
    pub fn fail(&self, tool: &str, arguments: Value) -> Value {
        self.begin(tool, arguments).reply().err()
    }

    /// Calls a tool without waiting for it.
    pub fn begin(&self, tool: &str, arguments: Value) -> Pending<'_> {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Sends any request.
    pub fn request(&self, method: &str, params: Value) -> Pending<'_> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        Pending { server: self, id }
    }

    /// Sends any line.
    pub fn send(&self, line: impl std::fmt::Display) {
        let mut input = self.input.lock().unwrap();
        // If the server is gone, the wait for its answer says so, with its log.
        let _ =
            input.as_mut().expect("the input is open").write_all(format!("{line}\n").as_bytes());
    }

    /// The messages received so far that answer no request.
    pub fn notifications(&self) -> Vec<Value> {
        self.inbox.0.lock().unwrap().notifications.clone()
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.process.lock().unwrap().pid()
    }

    /// What the server has logged so far.
    pub fn stderr(&self) -> String {
        self.process.lock().unwrap().output()
    }

    /// Ends the server's input and waits for it to exit.
    pub fn close(&self) -> ExitStatus {
        self.input.lock().unwrap().take();
        self.process.lock().unwrap().wait()
    }

    /// Sends the server a signal and waits for it to exit.
    pub fn stop(&self, signal: Signal) -> ExitStatus {
        let mut process = self.process.lock().unwrap();
        process.signal(signal);
        process.wait()
    }
}

fn receive(output: ChildStdout, inbox: &Mutex<Inbox>, arrival: &Condvar) {
    let mut ended = "the server closed its output".to_owned();
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        let message = serde_json::from_str::<Value>(&line).unwrap_or_default();
        if message["jsonrpc"] != "2.0" {
            ended = format!("the server printed something other than protocol: {line}");
            break;
        }
        let mut inbox = inbox.lock().unwrap();
        match message["id"].as_u64() {
            Some(id) => _ = inbox.responses.insert(id, message),
            None => inbox.notifications.push(message),
        }
        drop(inbox);
        arrival.notify_all();
    }
    inbox.lock().unwrap().ended = Some(ended);
    arrival.notify_all();
}

impl Pending<'_> {
    /// Whether the answer has come.
    pub fn is_done(&self) -> bool {
        self.server.inbox.0.lock().unwrap().responses.contains_key(&self.id)
    }

    /// Tells the server that the answer is no longer wanted.
    pub fn cancel(&self) {
        let (method, params) = ("notifications/cancelled", json!({ "requestId": self.id }));
        self.server.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Waits for the whole JSON-RPC response.
    #[track_caller]
    pub fn response(self) -> Value {
        let (inbox, arrival) = &*self.server.inbox;
        let waiting =
            |inbox: &mut Inbox| inbox.ended.is_none() && !inbox.responses.contains_key(&self.id);
        let (mut inbox, _) =
            arrival.wait_timeout_while(inbox.lock().unwrap(), WAIT_TIMEOUT, waiting).unwrap();
        let response = inbox.responses.remove(&self.id).ok_or_else(|| inbox.ended.clone());
        drop(inbox);
        match response {
            Ok(response) => response,
            Err(why) => panic!("no answer: {}", why.as_deref().unwrap_or("gave up waiting")),
        }
    }

    /// Waits for the result of a tool call.
    #[track_caller]
    pub fn reply(self) -> Reply {
        let mut response = self.response();
        assert!(response["result"].is_object(), "a protocol error: {response}");
        let result = &mut response["result"];
        Reply {
            is_error: result["isError"] == true,
            text: result["content"][0]["text"].as_str().unwrap_or_default().to_owned(),
            body: result["structuredContent"].take(),
        }
    }
}

impl Reply {
    /// The body of a call that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self.body
    }

    /// The body of a call that must have failed.
    #[track_caller]
    pub fn err(self) -> Value {
        assert!(self.is_error, "the call should have failed: {}", self.text);
        self.body
    }
}
