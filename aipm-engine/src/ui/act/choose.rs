//! Which element an action means.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Element, ElementIndex, Error, ErrorKind, Result};
use tokio::time::Instant;

use super::context::ActionContext;
use super::menus::needs_its_menu_open;
use super::steady::WATCH_TIMEOUT;
use crate::model::Presence;
use crate::platform::{Scope, Snapshot};
use crate::ui::finding::empty_menus_note;
use crate::ui::meaning::{Meaning, Purpose};
use crate::ui::modal::InnerDialog;
use crate::ui::search::Filter;
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::deadline::Deadline;
use crate::util::text::{clip, joined};

pub(crate) const MAX_CANDIDATES: usize = 20;
const MAX_NEAR_MISSES: usize = 5;
const MAX_NAME_CHARS: usize = 100;
/// How often a name is looked up again when its element changed during the look-up.
const ATTEMPTS: usize = 3;
/// A form often enables its button a moment after the last field is filled.
const ENABLE_TIMEOUT: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementQuery<'a> {
    pub(crate) element: Option<&'a Element>,
    pub(crate) role: Option<&'a str>,
    pub(crate) within: Option<&'a str>,
    /// `ui_act` falls back to real input, and the element tools do not.
    pub(crate) by_intent: bool,
    /// A step must not land in a dialog that has opened since its list looked.
    pub(crate) is_step: bool,
}

impl<'a> ElementQuery<'a> {
    pub(crate) fn of(element: &'a Element) -> Self {
        Self { element: Some(element), role: None, within: None, by_intent: false, is_step: false }
    }

    pub(crate) fn name(&self) -> Option<&'a str> {
        match self.element {
            Some(Element::Named(name)) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn filter(&self) -> Result<Filter> {
        if self.name().is_some_and(|name| name.trim().is_empty()) {
            return Err(Error::new(ErrorKind::InvalidParams, "`name_contains` is blank")
                .with_next_action(
                    "Call again with a name, or with an element_index from ui_find.",
                ));
        }
        Ok(Filter::new(self.name(), self.role)?.within(self.within))
    }
}

/// What a name means in a window.
pub(super) struct Matches {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) meaning: Meaning,
    hints: Vec<(usize, String)>,
}

impl Matches {
    pub(super) async fn of(
        window: &AccessibleWindow,
        mut snapshot: Arc<Snapshot>,
        filter: &Filter,
        purpose: Purpose,
    ) -> Result<Self> {
        // Texts, branches and hints cost calls, so each is read only where it can matter.
        if !filter.is_scoped() {
            let meaning = Meaning::of(filter, &snapshot.tree, &[], purpose);
            if meaning.is_plain() {
                window.note_seen(&snapshot.tree);
                return Ok(Self { snapshot, meaning, hints: Vec::new() });
            }
        }
        snapshot = window.with_texts(snapshot).await?;
        if filter.is_scoped() {
            snapshot = window.with_branches(snapshot).await?;
        }
        let (mut meaning, mut hints) =
            (Meaning::of(filter, &snapshot.tree, &[], purpose), Vec::new());
        if filter.name().is_some() && !meaning.control.is_some_and(|it| it.is_certain()) {
            hints = window.all_hints(&snapshot.tree).await?;
            meaning = Meaning::of(filter, &snapshot.tree, &hints, purpose);
        }
        Ok(Self { snapshot, meaning, hints })
    }
}

/// The element that is meant.
pub(super) struct Chosen {
    pub(super) target: Target,
    /// Its name or hint, when that is not the name that was asked for.
    pub(super) other_name: Option<String>,
    /// The window that it was chosen in, unless an index alone was enough.
    pub(super) snapshot: Option<Arc<Snapshot>>,
}

impl ActionContext {
    /// `snapshot` is a current one, if there is one at hand.
    pub(super) async fn choose(
        &self,
        query: ElementQuery<'_>,
        purpose: Purpose,
        mut snapshot: Option<Arc<Snapshot>>,
    ) -> Result<Chosen> {
        let (window, deadline) = (self.accessible().await?, Instant::now() + WATCH_TIMEOUT);
        loop {
            let chosen = self.choose_once(query, purpose, snapshot).await?;
            snapshot = match window.place_of(&chosen.target) {
                Some(place) if purpose != Purpose::Reach => {
                    window.wait_if_unsteady(place, deadline).await?
                }
                _ => None,
            };
            if snapshot.is_none() {
                return Ok(chosen);
            }
        }
    }

    async fn choose_once(
        &self,
        query: ElementQuery<'_>,
        purpose: Purpose,
        snapshot: Option<Arc<Snapshot>>,
    ) -> Result<Chosen> {
        let window = self.accessible().await?;
        let choose = async {
            match query.element {
                Some(Element::Index(index)) => by_index(window, *index, snapshot).await,
                _ => by_name(window, query, purpose, snapshot).await,
            }
        };
        let (chosen, free) = tokio::join!(choose, window.check_not_blocked());
        let chosen = free.and(chosen)?;
        if let Some(snapshot) = chosen.snapshot.as_ref().filter(|_| query.is_step) {
            self.desktop.known_dialogs.check_inside(self.window.hwnd, &snapshot.tree)?;
        }
        if let Some(Snapshot { tree, .. }) = chosen.snapshot.as_deref()
            && let Some(dialog) = InnerDialog::of(tree)
            && tree.position(&chosen.target.element.node).is_none_or(|id| dialog.blocks(id))
        {
            return Err(dialog.refusal());
        }
        Ok(Chosen { target: self.once_enabled(chosen.target).await?, ..chosen })
    }

    async fn once_enabled(&self, target: Target) -> Result<Target> {
        if !target.element.states.disabled || needs_its_menu_open(&target.element) {
            return Ok(target);
        }
        let window = self.accessible().await?;
        let is_enabled = || async {
            Ok(window.is_now(&target, |it| !it.states.disabled).await?.unwrap_or(true))
        };
        Deadline::after(ENABLE_TIMEOUT).until(is_enabled).await?;
        window.target_at(target.index).await
    }
}

async fn by_index(
    window: &AccessibleWindow,
    index: ElementIndex,
    snapshot: Option<Arc<Snapshot>>,
) -> Result<Chosen> {
    let snapshot = match snapshot {
        None if window.app.has_inner_dialogs() => Some(window.current_snapshot().await?),
        at_hand => at_hand,
    };
    Ok(Chosen { target: window.target_at(index).await?, other_name: None, snapshot })
}

async fn by_name(
    window: &AccessibleWindow,
    query: ElementQuery<'_>,
    purpose: Purpose,
    mut at_hand: Option<Arc<Snapshot>>,
) -> Result<Chosen> {
    let filter = query.filter()?;
    for _ in 0..ATTEMPTS {
        let snapshot = match at_hand.take() {
            Some(snapshot) => snapshot,
            None => window.snapshot(Scope::Window).await?,
        };
        let Matches { snapshot, meaning, hints } =
            Matches::of(window, snapshot, &filter, purpose).await?;
        let tree = &snapshot.tree;
        let id = match meaning.meant[..] {
            [] => return Err(not_found(window, &snapshot, &meaning.near).await?),
            [only] => only,
            _ => return Err(ambiguous(window, &snapshot, &meaning.meant).await?),
        };
        let element = &tree[id];
        let target = Target { element: element.clone(), index: window.indexes(tree, &[id])[0] };
        // A list may have been drawn again since its snapshot was begun.
        let is_same = |now: &crate::model::Element| {
            now.name() == element.name() || !element.role.is_identified_by_name()
        };
        if element.presence == Presence::Closed
            || window.app.surely_keeps_name(element).await?
            || window.is_now(&target, is_same).await? == Some(true)
        {
            let name =
                hints.iter().find(|(it, _)| *it == id).map_or(element.caption(), |(_, hint)| hint);
            let is_as_asked = meaning.control.is_some_and(|it| it.fit.is_exact() && !it.is_hint);
            let other_name = (!is_as_asked).then(|| clip(name, MAX_NAME_CHARS));
            return Ok(Chosen { target, other_name, snapshot: Some(snapshot) });
        }
    }
    Err(Error::new(
        ErrorKind::ElementNotFound,
        "the element changed each time before it could be acted on",
    )
    .with_next_action("Wait until the window has stopped changing, then look with ui_find."))
}

async fn not_found(
    window: &AccessibleWindow,
    snapshot: &Arc<Snapshot>,
    near: &[usize],
) -> Result<Error> {
    let doubt = snapshot.incomplete.map(|why| format!(", but {why}")).unwrap_or_default();
    let message =
        match joined([window.notes(&snapshot.tree).await?, empty_menus_note(&snapshot.tree)]) {
            Some(notes) => format!("no element matches{doubt}. {notes}"),
            None => format!("no element matches{doubt}"),
        };
    let error = Error::new(ErrorKind::ElementNotFound, message);
    if near.is_empty() {
        return Ok(error);
    }
    let candidates = window.candidates(snapshot, &near[..near.len().min(MAX_NEAR_MISSES)]).await?;
    Ok(error
        .with_next_action(
            "`candidates` have the text in their names, but may do something else. If you mean \
             one, call again with its whole name or its element_index.",
        )
        .with_detail("candidates", candidates))
}

async fn ambiguous(
    window: &AccessibleWindow,
    snapshot: &Arc<Snapshot>,
    tied: &[usize],
) -> Result<Error> {
    Ok(Error::new(ErrorKind::Ambiguous, format!("{} elements match", tied.len()))
        .with_next_action("Call again with the element_index of one of `candidates`, or with its `path` as the name.")
        .with_detail("candidates", window.candidates(snapshot, tied).await?))
}
