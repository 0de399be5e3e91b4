//! Calls from the engine's own process, which cross no socket.

use std::sync::Weak;

use aipm_client::{DirectCall, DirectReply};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::answer::{Incoming, answer};
use crate::services::State;

/// Runs calls on the engine's thread, so that they need nothing of the caller's runtime.
#[derive(Debug)]
pub(super) struct Direct {
    pub(super) runtime: Handle,
    /// Weak, since the store must close with the engine's thread.
    pub(super) state: Weak<State>,
}

impl Direct {
    pub(super) fn call(&self, call: &DirectCall<'_>) -> DirectReply {
        let (state, method) = (self.state.clone(), call.method);
        let on_progress = call.on_progress.cloned();
        let [target, body, user_agent] =
            [call.target, call.body.unwrap_or_default(), call.user_agent].map(str::to_owned);
        let (mut reply, replied) = oneshot::channel();
        // If the engine has stopped, this drops `reply`, which the caller sees.
        self.runtime.spawn(async move {
            let Some(state) = state.upgrade() else { return };
            let (path, query) = target.split_once('?').unwrap_or((&target, ""));
            let (method, user_agent) = (method.as_str(), Some(&*user_agent));
            let request = Incoming { method, path, query, user_agent, body: body.into(), on_progress };
            tokio::select! {
                // The guards keep out web pages and other users, which this process is not.
                (status, body) = answer(state, request, Ok(())) => drop(reply.send((status.as_u16(), body))),
                () = reply.closed() => {}
            }
        });
        Box::pin(async { replied.await.ok() })
    }
}
