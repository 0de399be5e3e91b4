//! Calls from the engine's own process, which cross no socket.

use std::sync::Arc;

use aipm_client::{DirectCall, DirectReply, Method};
use tokio::sync::{mpsc, oneshot};

use super::answer::{Incoming, answer};
use crate::services::State;

/// Hands calls to the engine's thread, so that they need nothing of the caller's runtime.
#[derive(Debug)]
pub(super) struct Sender(mpsc::UnboundedSender<Call>);

pub(super) type Receiver = mpsc::UnboundedReceiver<Call>;

pub(super) struct Call {
    method: Method,
    target: String,
    body: String,
    user_agent: String,
    reply: oneshot::Sender<(u16, Vec<u8>)>,
}

pub(super) fn channel() -> (Sender, Receiver) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Sender(sender), receiver)
}

impl Sender {
    pub(super) fn call(&self, call: &DirectCall<'_>) -> DirectReply {
        let (reply, replied) = oneshot::channel();
        // If the engine has stopped, this drops `reply`, which the caller sees.
        let _ = self.0.send(Call {
            method: call.method,
            target: call.target.to_owned(),
            body: call.body.unwrap_or_default().to_owned(),
            user_agent: call.user_agent.to_owned(),
            reply,
        });
        Box::pin(async { replied.await.ok() })
    }
}

pub(super) async fn serve(mut calls: Receiver, state: Arc<State>) {
    while let Some(call) = calls.recv().await {
        tokio::spawn(call.answer(state.clone()));
    }
}

impl Call {
    async fn answer(self, state: Arc<State>) {
        let Self { method, target, body, user_agent, mut reply } = self;
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let (method, user_agent) = (method.as_str(), Some(&*user_agent));
        let request = Incoming { method, path, query, user_agent, body: body.into() };
        tokio::select! {
            // The guards keep out web pages and other users, which this process is not.
            (status, body) = answer(state, request, Ok(())) => drop(reply.send((status.as_u16(), body))),
            () = reply.closed() => {}
        }
    }
}
