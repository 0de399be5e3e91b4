//! One look for an element: whether it is there, and what keeps an action from it.

use std::sync::Arc;

use aipm_client::readiness::Readiness;
use aipm_client::{ElementIndex, Error, ErrorKind, Remedy, Result};

use super::matches::Matches;
use super::{ElementQuery, Purpose, target_at};
use crate::model::{Element, Role};
use crate::platform::{Scope, Snapshot};
use crate::ui::read::{behind_backdrop, is_behind_backdrop};
use crate::ui::window::{
    AccessibleWindow, InnerDialog, Looks, Target, outer_refusal, snapshot_for_dialogs,
};
use crate::util::{clip, internal_error};

const MAX_NAME_CHARS: usize = 100;

/// Where to look, and for what.
#[derive(Clone)]
pub(crate) struct Look<'a> {
    pub(crate) window: &'a AccessibleWindow,
    pub(crate) query: ElementQuery<'a>,
    pub(crate) purpose: Purpose,
    /// A current snapshot, if there is one at hand.
    pub(crate) seen: Option<Arc<Snapshot>>,
}

/// What one window has of the element that an action needs.
pub(crate) struct Sighting {
    pub(crate) readiness: Readiness,
    /// Whether it is a control with the very name, which a looser one elsewhere must not stand in for.
    pub(crate) is_certain: bool,
    /// The window, unless an index alone was enough.
    pub(super) snapshot: Option<Arc<Snapshot>>,
    /// The first of the elements that fit best.
    best: Option<Element>,
    verdict: Verdict,
}

enum Verdict {
    Chosen {
        index: ElementIndex,
        other_name: Option<String>,
    },
    /// None fits, or several do. The error costs calls, so it is made only when it is needed.
    Unclear(Matches),
    Refused(Error),
}

/// The element that is meant.
pub(crate) struct Chosen {
    pub(crate) target: Target,
    /// Its name or hint, when that is not the name that was asked for.
    pub(crate) other_name: Option<String>,
    /// The window that it was chosen in, unless an index alone was enough.
    pub(crate) snapshot: Option<Arc<Snapshot>>,
}

impl Sighting {
    pub(crate) async fn of(look: Look<'_>) -> Result<Self> {
        let Look { window, query, purpose, .. } = look;
        let find = async {
            match query.index() {
                Some(index) => Self::by_index(look, index).await,
                None => Self::by_name(look).await,
            }
        };
        let (mut sighting, outer) = tokio::try_join!(find, outer_refusal(window))?;
        if let Some((readiness, refusal)) = sighting.obstacle(purpose) {
            sighting.readiness = sighting.readiness.min(readiness);
            if let (Verdict::Chosen { .. }, Some(refusal)) = (&sighting.verdict, refusal) {
                sighting.verdict = Verdict::Refused(refusal);
            }
        }
        if let Some(refusal) = outer {
            sighting.readiness = sighting.readiness.min(Readiness::Blocked);
            sighting.verdict = Verdict::Refused(refusal);
        } else if purpose != Purpose::Reach && sighting.is_behind_backdrop(window).await? {
            // It may be fading, or show only while the page loads.
            sighting.readiness = sighting.readiness.min(Readiness::Changing);
            sighting.verdict = Verdict::Refused(behind_backdrop());
        }
        Ok(sighting)
    }

    pub(super) async fn into_chosen(self, window: &AccessibleWindow) -> Result<Chosen> {
        match self.verdict {
            Verdict::Chosen { index, other_name } => {
                let target = Target { element: self.best.ok_or_else(internal_error)?, index };
                Ok(Chosen { target, other_name, snapshot: self.snapshot })
            }
            Verdict::Unclear(matches) => Err(matches.refusal(window).await?),
            Verdict::Refused(refusal) => Err(refusal),
        }
    }

    async fn by_index(Look { window, seen, .. }: Look<'_>, index: ElementIndex) -> Result<Self> {
        let snapshot = if seen.is_some() { seen } else { snapshot_for_dialogs(window).await? };
        let (readiness, best, verdict) = match target_at(window, index).await {
            Ok(Target { element, .. }) => {
                (Readiness::Ready, Some(element), Verdict::Chosen { index, other_name: None })
            }
            Err(gone) if gone.kind() == ErrorKind::ElementNotFound => {
                (Readiness::Absent, None, Verdict::Refused(gone))
            }
            Err(error) => return Err(error),
        };
        Ok(Self { readiness, is_certain: best.is_some(), snapshot, best, verdict })
    }

    async fn by_name(Look { window, query, purpose, mut seen }: Look<'_>) -> Result<Self> {
        let mut looks = Looks::new(window, Scope::Window, false);
        let matches = loop {
            let snapshot = match seen.take() {
                Some(snapshot) => snapshot,
                None => looks.next().await?,
            };
            let matches = Matches::of(window, snapshot, query, purpose).await?;
            // In a list without marked rows, its neighbours tell which it is.
            let meant = matches.meaning.meant.first().filter(|_| matches.snapshot.kept.is_some());
            let ids = meant.map_or(Vec::new(), |&id| matches.snapshot.tree.neighbours(id));
            if looks.will_do(&matches.snapshot, &ids, false).await? {
                break matches;
            }
        };
        let (snapshot, meaning) = (matches.snapshot.clone(), &matches.meaning);
        let tree = &snapshot.tree;
        let best = meaning.meant.first().map(|&id| tree[id].clone());
        let is_certain = best.is_some() && (query.name().is_none() || meaning.is_certain());
        let (readiness, verdict) = match meaning.meant[..] {
            [] => (Readiness::Absent, Verdict::Unclear(matches)),
            [id] if keeps_name(window, &tree[id]).await? => {
                let is_clear =
                    meaning.is_plain() && query.name().is_some() && !tree[id].is_closed();
                let index = window.indexes(tree, &[id])[0];
                let other_name = matches.other_name(id).map(|name| clip(name, MAX_NAME_CHARS));
                let readiness = if is_clear { Readiness::Ready } else { Readiness::Doubtful };
                (readiness, Verdict::Chosen { index, other_name })
            }
            [_] => (Readiness::Changing, Verdict::Refused(keeps_changing())),
            _ => (Readiness::Doubtful, Verdict::Unclear(matches)),
        };
        Ok(Self { readiness, is_certain, snapshot: Some(snapshot), best, verdict })
    }

    async fn is_behind_backdrop(&self, window: &AccessibleWindow) -> Result<bool> {
        if let Verdict::Chosen { .. } = self.verdict
            && let Some((Snapshot { tree, .. }, best)) =
                self.snapshot.as_deref().zip(self.best.as_ref())
            && let Some(id) = tree.position(&best.node)
        {
            return is_behind_backdrop(window, tree, id).await;
        }
        Ok(false)
    }

    /// What keeps an action from the element within its window, and the refusal if there must be one.
    fn obstacle(&self, purpose: Purpose) -> Option<(Readiness, Option<Error>)> {
        let element = self.best.as_ref()?;
        if let Some(Snapshot { tree, .. }) = self.snapshot.as_deref()
            && let Some(dialog) = InnerDialog::of(tree)
            && tree.position(&element.node).is_none_or(|id| dialog.blocks(id))
        {
            return Some((Readiness::Blocked, Some(dialog.refusal())));
        }
        let refusal = check_enabled(element).err()?;
        match purpose {
            Purpose::Reach => None,
            Purpose::Click | Purpose::Check if needs_its_menu_open(element) => None,
            // It may be as asked already.
            Purpose::Check | Purpose::Expand => Some((Readiness::Disabled, None)),
            _ => Some((Readiness::Disabled, Some(refusal))),
        }
    }
}

/// Some apps bring an item up to date only when its menu opens.
pub(crate) fn needs_its_menu_open(item: &Element) -> bool {
    item.role == Role::MenuItem && item.is_closed() && item.states.disabled
}

pub(crate) fn check_enabled(element: &Element) -> Result<()> {
    match element.states.disabled {
        true => Err(Error::new(ErrorKind::ElementDisabled, "the control is disabled")),
        false => Ok(()),
    }
}

/// A list may have been drawn again since its snapshot was begun.
async fn keeps_name(window: &AccessibleWindow, element: &Element) -> Result<bool> {
    let is_same =
        |now: Element| now.name() == element.name() || !element.role.is_identified_by_name();
    Ok(element.is_closed()
        || window.app.surely_keeps_name(element).await?
        || window.app.element(&element.node).await?.is_some_and(is_same))
}

fn keeps_changing() -> Error {
    let message = "the element changed each time before it could be acted on";
    Error::new(ErrorKind::ElementNotFound, message)
        .with_remedy(Remedy::Find, "Wait until the window has stopped changing, then look again.")
}
