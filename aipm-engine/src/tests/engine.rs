//! An engine without a server.

use std::fs;
use std::ops::Deref;
use std::sync::Arc;

use aipm_client::{Hwnd, Pid, Request, Result, Window};
use tempfile::TempDir;

use crate::platform::memory::{APP, Memory};
use crate::routes::TABLE;
use crate::services::{Call, State};
use crate::store::Counter;
use crate::ui::Rules;

pub(super) struct TestEngine {
    desktop: Memory,
    call: Call,
    pub(super) folder: TempDir,
    /// The first window.
    window: Window,
}

impl TestEngine {
    /// One window, in whose app actions are allowed.
    pub(super) fn with(sketch: &str) -> Self {
        let (desktop, folder) = (Memory::default(), tempfile::tempdir().unwrap());
        let window = desktop.change(|world| world.open(sketch)).into();
        let ids = std::array::from_fn(|_| Counter::in_memory());
        let state = Arc::new(State::new(desktop.platform(), folder.path(), ids));
        let engine = Self { desktop, call: Call::new(state, "test".into()), folder, window };
        engine.save("actions.cfg", &format!("actions = on\nallow = {APP}"));
        engine
    }

    /// Writes a settings file, as the person would.
    pub(super) fn save(&self, file: &str, text: &str) {
        fs::write(self.folder.path().join(file), text).unwrap();
        self.call.settings_files.reload();
    }

    /// Starts what a server runs beside its requests to hear of notifications.
    pub(super) fn follow_notifications(&self) {
        let state = self.call.state.clone();
        tokio::spawn(async move { state.notifications.follow(&state.observer.events).await });
    }

    /// Opens a window of another program, which has this pid.
    pub(super) fn open_of(&self, app: &str, pid: u32, sketch: &str) -> Hwnd {
        self.change(|world| world.open_of(app, Pid(pid), sketch))
    }

    pub(super) fn window(&self) -> Window {
        self.window.clone()
    }

    pub(super) async fn send<R: Request>(&self, request: R) -> Result<R::Reply> {
        let (target, body) = (request.path_and_query()?, request.body()?.unwrap_or_default());
        let reply = self.answer_with::<R>(target.split_once('?').unwrap_or_default().1, &body);
        Ok(serde_json::from_value(reply.await?).unwrap())
    }

    pub(super) async fn answer<R: Request>(&self, query: &str) -> Result<serde_json::Value> {
        self.answer_with::<R>(query, "").await
    }

    pub(super) async fn answer_with<R: Request>(
        &self,
        query: &str,
        body: &str,
    ) -> Result<serde_json::Value> {
        let route = TABLE.iter().find(|it| (it.method, it.path) == (R::METHOD, R::PATH)).unwrap();
        let call = Call::new(self.call.state.clone(), self.call.agent.clone());
        Ok(serde_json::from_slice(&route.answer(call, query, body.as_bytes()).await?).unwrap())
    }

    /// What was done to the app, without the reads.
    pub(super) fn actions(&self) -> Vec<String> {
        self.world().log.iter().filter(|line| !line.starts_with("read ")).cloned().collect()
    }
}

impl Deref for TestEngine {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.desktop
    }
}
