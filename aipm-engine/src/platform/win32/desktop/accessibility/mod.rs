//! The controls of windows: through UI Automation, and the classic ones through window messages.

mod app;
mod classic;
mod classic_actions;
mod failures;
mod late_click;
mod node;
mod pages;
mod patterns;
mod properties;
mod reader;
mod slow_calls;
mod tables;
mod toolkits;
mod uia;
mod walk;

use std::collections::HashSet;
use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;

use self::app::App;
use self::reader::Reader;
use super::com_thread::once;
use super::stack;
use crate::model::NodeId;
use crate::platform::Window;
use crate::platform::accessibility::{Accessibility, AccessibleApp};
use crate::platform::win32::processes;
use crate::util::blocking;

#[derive(Debug)]
pub(in crate::platform) struct Automation;

#[async_trait]
impl Accessibility for Automation {
    async fn name(&self) -> Result<&'static str> {
        once(|| Reader::default().client().map(|_| "UI Automation and window messages")).await
    }

    /// An app switches it on when it is first asked.
    async fn enable(&self) -> Result<()> {
        Ok(())
    }

    /// Windows lists them itself.
    async fn follow_windows(&self) -> Result<()> {
        Ok(())
    }

    async fn roots(&self) -> Result<Vec<NodeId>> {
        let root = |Pid(pid)| NodeId { provider: pid.to_string().into(), ..NodeId::default() };
        once(move || {
            let pids: HashSet<_> = stack::windows().filter_map(stack::app_pid).collect();
            Ok(pids.into_iter().map(root).collect())
        })
        .await
    }

    async fn app(&self, root: &NodeId) -> Result<Option<Arc<dyn AccessibleApp>>> {
        let pid = root.provider.parse().ok().map(Pid);
        let owner = blocking(move || Ok(pid.and_then(processes::owner))).await?;
        Ok(owner.map(|owner| Arc::new(App::new(owner)) as _))
    }

    fn inaccessible(&self, _window: &Window) -> Error {
        Error::new(ErrorKind::NoAccessibility, "Windows does not tell whose this window is")
            .with_next_action("If it is minimized, ask the person to restore it.")
    }
}
