//! An agent that counts what it spends, and names nothing that it has not seen.

use std::thread::sleep;
use std::time::Duration;

use benches::{count_tokens, timed};
use e2e::{Mcp, Value};

use crate::jobs::Job;
use crate::knowledge::Knowledge;

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) calls: usize,
    pub(crate) tokens: usize,
    pub(crate) time: Duration,
}

impl Cost {
    /// Counts one call.
    pub(crate) fn add(&mut self, tokens: usize, time: Duration) {
        self.calls += 1;
        self.tokens += tokens;
        self.time += time;
    }
}

pub(crate) struct Agent {
    server: Mcp,
    knowledge: Knowledge,
    replies: String,
    pub(crate) cost: Cost,
}

impl Agent {
    pub(crate) fn new(server: Mcp, job: &Job) -> Self {
        let knowledge = Knowledge::new(job.goal, job.common_knowledge);
        Self { server, knowledge, replies: String::new(), cost: Cost::default() }
    }

    /// Makes a call, and returns the text that a model would read, be it that of a failure.
    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let guesses = self.knowledge.guesses("", arguments);
        if !guesses.is_empty() {
            return Err(format!("the agent has not seen {guesses:?}"));
        }
        Ok(self.send(tool, arguments))
    }

    /// The same without asking what it has seen.
    pub(crate) fn send(&mut self, tool: &str, arguments: &Value) -> String {
        let (time, response) = timed(|| self.server.begin(tool, arguments.clone()).response());
        let blocks = response["result"]["content"].as_array().into_iter().flatten();
        let texts = blocks.map(|block| &block["text"]).chain([&response["error"]["message"]]);
        let reply = texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n");

        let call = format!("{tool} {arguments}");
        let (sent, received) = (count_tokens(&call), count_tokens(&reply));
        eprintln!("> {call}\n{reply}\n({sent} + {received} tokens, {time:.2?})");
        self.cost.add(sent + received, time);
        self.knowledge.learn(&reply);
        self.replies.push_str(&reply);
        reply
    }

    pub(crate) fn pause(&mut self, time: Duration) {
        sleep(time);
        self.cost.time += time;
    }

    pub(crate) fn has_seen(&self, text: &str) -> bool {
        self.replies.contains(text)
    }
}
