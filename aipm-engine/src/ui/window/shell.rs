//! The desktop's own panels as a window, without what they show of hidden apps.

use std::sync::Arc;

use aipm_client::Result;

use super::accessible::AccessibleWindow;
use super::app::Apps;
use super::desktop::Desktop;
use super::pairing::{JOIN_TIMEOUT, is_apps_name};
use crate::model::Element;
use crate::platform::{Platform, Snapshot, Window};
use crate::ui::rules::Rules;
use crate::util::Deadline;

const LACKS_HIDDEN: &str = "while a hidden app has a window, what may stand for it is left out";

pub(super) async fn open_shell(
    Desktop { platform, rules, .. }: &Desktop,
    apps: &Apps,
    window: &Window,
) -> Result<AccessibleWindow> {
    let mut deadline = Deadline::after(JOIN_TIMEOUT);
    loop {
        for app in apps.all().await? {
            if let Some(root) = app.shell_root().filter(|_| Some(app.owner().pid) == window.pid()) {
                app.prepare().await?;
                let hidden = HiddenApps { platform: platform.clone(), rules: rules.clone() };
                return Ok(AccessibleWindow::of_shell(app, root, window, hidden));
            }
        }
        platform.accessibility.enable().await?;
        if !deadline.pause().await {
            return Err(platform.accessibility.inaccessible(window));
        }
    }
}

/// A task bar and an overview show the titles of all windows.
#[derive(Clone, Debug)]
pub(super) struct HiddenApps {
    platform: Platform,
    rules: Arc<dyn Rules>,
}

impl HiddenApps {
    /// A context menu may be that of any app in the tray, so it takes the person's leave to act here.
    pub(super) fn may_read_menus(&self, shell: &Window) -> bool {
        self.rules.check_may_act(shell).is_ok()
    }

    /// The windows are listed before and after the read, since one may open or close meanwhile.
    pub(super) async fn left_out_of(
        &self,
        read: impl Future<Output = Result<Option<Arc<Snapshot>>>>,
    ) -> Result<Option<Arc<Snapshot>>> {
        let before = self.platform.windows.list().await?;
        let Some(snapshot) = read.await? else { return Ok(None) };
        let after = self.platform.windows.list().await?;
        let is_hidden = |window: &Window| {
            window.owner.as_ref().is_some_and(|owner| self.rules.hidden_as(owner).is_some())
        };
        let (hidden, visible): (Vec<_>, Vec<_>) =
            before.into_iter().chain(after).flatten().partition(is_hidden);
        if hidden.is_empty() {
            return Ok(Some(snapshot));
        }
        // The shell may lag behind a title, so a window's button must be known to be a visible one's.
        let tree = snapshot.tree.without(|element| match element.traits.shows_window {
            true => !visible.iter().any(|window| window.title.trim() == element.name()),
            false => hidden.iter().any(|window| stands_for(element, window)),
        });
        let is_cut = tree.ids() != snapshot.tree.ids();
        let incomplete = snapshot.incomplete.or(is_cut.then_some(LACKS_HIDDEN));
        Ok(Some(Arc::new(Snapshot { tree, incomplete, kept: None })))
    }
}

fn stands_for(element: &Element, window: &Window) -> bool {
    let title = window.title.trim();
    !title.is_empty() && element.label.contains(title) || is_apps_name(element.name(), window)
}
