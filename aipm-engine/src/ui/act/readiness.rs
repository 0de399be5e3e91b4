//! Whether an action could be carried out in a window now, found out without acting.

use std::sync::Arc;

use aipm_client::{Element, ErrorKind, Result};

use super::choose::{ElementQuery, Matches};
use super::menus::needs_its_menu_open;
use super::perform::ElementAction;
use crate::model::Presence;
use crate::platform::Snapshot;
use crate::ui::modal::InnerDialog;
use crate::ui::window::AccessibleWindow;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Readiness {
    Absent,
    /// Behind a modal dialog.
    Blocked,
    Disabled,
    /// Something fits, but a better match may be about to appear.
    Doubtful,
    Ready,
}

/// What one window has of the element that an action needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub(crate) readiness: Readiness,
    /// Whether it is a control with the very name, which a looser one elsewhere must not stand in for.
    pub(crate) is_certain: bool,
}

impl Sighting {
    pub(crate) const ABSENT: Self = Self { readiness: Readiness::Absent, is_certain: false };
}

impl AccessibleWindow {
    /// `snapshot` is a current one, if there is one at hand.
    pub(crate) async fn look_for(
        &self,
        query: ElementQuery<'_>,
        action: ElementAction<'_>,
        snapshot: Option<Arc<Snapshot>>,
    ) -> Result<Sighting> {
        let (element, is_certain, is_clear, is_blocked) = match query.element {
            Some(Element::Index(index)) => match self.target_at(*index).await {
                Ok(target) => (target.element, true, true, false),
                Err(error) if error.kind() == ErrorKind::ElementNotFound => {
                    return Ok(Sighting::ABSENT);
                }
                Err(error) => return Err(error),
            },
            _ => {
                let snapshot = match snapshot {
                    Some(snapshot) => snapshot,
                    None => self.current_snapshot().await?,
                };
                let Matches { snapshot, meaning, .. } =
                    Matches::of(self, snapshot, &query.filter()?, action.purpose()).await?;
                let (tree, Some(&id)) = (&snapshot.tree, meaning.meant.first()) else {
                    return Ok(Sighting::ABSENT);
                };
                let is_certain =
                    query.name().is_none() || meaning.control.is_some_and(|it| it.is_certain());
                let is_clear = meaning.is_plain()
                    && query.name().is_some()
                    && tree[id].presence != Presence::Closed;
                let is_blocked = InnerDialog::of(tree).is_some_and(|it| it.blocks(id));
                (tree[id].clone(), is_certain, is_clear, is_blocked)
            }
        };
        let is_disabled = element.states.disabled && !needs_its_menu_open(&element);
        let readiness = if is_blocked || self.check_not_blocked().await.is_err() {
            Readiness::Blocked
        } else if is_disabled && action.needs_enabled() {
            Readiness::Disabled
        } else if is_clear {
            Readiness::Ready
        } else {
            Readiness::Doubtful
        };
        Ok(Sighting { readiness, is_certain })
    }
}
