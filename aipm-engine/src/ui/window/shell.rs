//! Leaves out what the desktop's own panels show of hidden apps.

use std::sync::Arc;

use aipm_client::Result;

use crate::model::Element;
use crate::platform::{Platform, Snapshot, Window};
use crate::ui::rules::Rules;

const LACKS_HIDDEN: &str = "while a hidden app has a window, what may stand for it is left out";

/// A task bar and an overview show the titles of all windows.
#[derive(Clone, Debug)]
pub(super) struct HiddenApps {
    pub(super) platform: Platform,
    pub(super) rules: Arc<dyn Rules>,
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
    !title.is_empty() && element.label.contains(title) || window.has_app_named(element.name())
}
