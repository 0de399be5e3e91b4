//! A scripted agent that counts what it spends.

use std::thread::sleep;
use std::time::Duration;

use e2e::{Mcp, Value};

/// How long a polling agent leaves between looks: about one turn of a model.
const POLL: Duration = Duration::from_secs(2);

/// Under OpenAI's `o200k_base`.
pub(crate) fn count_tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

pub(crate) struct Agent {
    server: Mcp,
    /// Every call with its reply.
    transcript: Vec<String>,
    /// The calls that only look, which a screenshot could replace.
    pub(crate) looks: usize,
}

impl Agent {
    pub(crate) fn new(server: Mcp) -> Self {
        Self { server, transcript: Vec::new(), looks: 0 }
    }

    pub(crate) fn act(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.server.begin(tool, arguments.clone()).reply();
        self.transcript.push(format!("{tool}{arguments}{}", reply.text));
        reply.ok()
    }

    pub(crate) fn look(&mut self, tool: &str, arguments: Value) -> Value {
        self.looks += 1;
        self.act(tool, arguments)
    }

    pub(crate) fn poll(&mut self, tool: &str, arguments: Value, done: impl Fn(&str) -> bool) {
        for _ in 0..100 {
            sleep(POLL);
            if done(&self.look(tool, arguments.clone()).to_string()) {
                return;
            }
        }
        panic!("polled in vain: {:?}", self.transcript.last());
    }

    pub(crate) fn last_exchange(&self) -> &str {
        self.transcript.last().map_or("", String::as_str)
    }

    pub(crate) fn calls(&self) -> usize {
        self.transcript.len()
    }

    pub(crate) fn tokens(&self) -> usize {
        self.transcript.iter().map(|exchange| count_tokens(exchange)).sum()
    }
}
