//! Which window a step belongs in, once what it needs is there.

use std::time::Duration;

use aipm_client::api::Steps;
use aipm_client::readiness::{Readiness, Search, wait_until_ready};
use aipm_client::{Hwnd, Result, Window};
use tokio::time::Instant;

use super::doorway::{Entered, Expectation};
use super::trail::Trail;
use crate::model::Tree;
use crate::platform::Scope;
use crate::ui::{ElementQuery, Look, Purpose, Sighting};
use crate::util::Deadline;

/// For how long after a click or a key a doubtful match waits for a better one.
const GRACE: Duration = Duration::from_millis(800);
const LOOK_PAUSE: Duration = Duration::from_millis(60);

/// What a step needs of its window.
#[derive(Clone, Copy)]
pub(super) enum Need<'a> {
    /// With the step's own time limit.
    Element(ElementQuery<'a>, Purpose, Option<Duration>),
    /// The dialog on top, or else the list's window. The step may name a dialog by some words.
    Top(Option<&'a str>),
    Keyboard,
}

struct WindowSearch<'a, 't> {
    trail: &'a mut Trail<'t>,
    own: Option<&'a Window>,
    need: Need<'a>,
    expected: Expectation<'a>,
    began: Instant,
    /// How far into the search a page was last seen loading.
    loaded_at: Duration,
    /// Whether the last look showed that waiting is no use.
    is_final: bool,
}

/// `own` is the window that the step names. When the time is up, this gives the one in which the
/// step will fail most tellingly.
pub(super) async fn window_for(
    trail: &mut Trail<'_>,
    own: Option<&Window>,
    need: Need<'_>,
) -> Result<Window> {
    trail.settle().await;
    let words = match need {
        Need::Element(query, ..) => query.within,
        Need::Top(words) => words,
        Need::Keyboard => None,
    };
    let expected = Expectation { words, is_missing: false };
    let (began, loaded_at) = (Instant::now(), Duration::ZERO);
    let search = WindowSearch { trail, own, need, expected, began, loaded_at, is_final: false };
    let found = wait_until_ready(search).await?;
    // Without a window, the step's own route gets the name, and says what is wrong with it.
    Ok(found.map(Window::from).or_else(|| own.cloned()).unwrap_or_else(|| trail.home()))
}

/// The top window, once a dialog that was answered has closed and a page has loaded.
pub(super) async fn window_to_read(trail: &mut Trail<'_>, own: Option<&Window>) -> Result<Window> {
    let acted_in = trail.pending_window();
    let mut top = window_for(trail, own, Need::Top(None)).await?;
    let Some((acted_in, acted_at)) = acted_in.zip(trail.last_input) else { return Ok(top) };
    let mut closing = Deadline::at(acted_at + GRACE).every(LOOK_PAUSE);
    while top == acted_in && top != trail.home() && own.is_none() && closing.pause().await {
        top = window_for(trail, None, Need::Top(None)).await?;
    }
    let has_loaded = || async {
        let tree =
            &trail.call.window_to_read(&top).await?.window.quick_snapshot(Scope::Text).await?.tree;
        Ok(tree.ids().all(|id| !tree[id].traits.loading))
    };
    // The read itself says what is wrong.
    let _ = Deadline::after(Steps::ELEMENT_TIMEOUT).until(has_loaded).await;
    Ok(top)
}

impl WindowSearch<'_, '_> {
    /// Whether another app has the focus, so that none of these windows is about to get it.
    async fn is_person_elsewhere(&self, windows: &[Entered]) -> Result<bool> {
        let all = self.trail.call.desktop.windows().await?.open;
        let focused = all.iter().find(|window| window.focused);
        Ok(focused.is_none_or(|it| !windows.iter().any(|own| it.goes_with(&own.window))))
    }
}

impl Search for WindowSearch<'_, '_> {
    type Found = Option<Hwnd>;

    async fn look(&mut self) -> Result<(Readiness, Option<Hwnd>)> {
        let windows = self.trail.enter(self.own, self.expected).await?;
        let rules = &self.trail.call.desktop.rules;
        // A dialog may count as another app's, which only the gate can tell.
        let is_denied = |Entered { window, .. }: &Entered| {
            window.parent.is_none() && rules.check_may_act(window).is_err()
        };
        self.is_final = !windows.is_empty() && windows.iter().all(is_denied);
        let found = match self.need {
            Need::Element(query, purpose, _) => {
                let trees = windows.iter().flat_map(|it| &it.snapshot).map(|it| &it.tree);
                if trees.flat_map(Tree::elements).any(|it| it.traits.loading) {
                    self.loaded_at = self.began.elapsed();
                }
                let (is_certain, readiness, hwnd) = best_window(&windows, query, purpose).await;
                self.expected.is_missing = !is_certain;
                // An index that is gone never comes back.
                self.is_final |=
                    query.index().is_some() && readiness == Readiness::Absent && hwnd.is_some();
                return Ok((readiness, hwnd));
            }
            Need::Top(_) => windows.first(),
            Need::Keyboard => match windows.iter().find(|entered| entered.window.focused) {
                None if self.is_person_elsewhere(&windows).await? => windows.first(),
                focused => focused,
            },
        };
        // The keyboard moves only after something was done.
        self.is_final |= !windows.is_empty() && self.trail.last_input.is_none();
        let readiness = if found.is_some() { Readiness::Ready } else { Readiness::Absent };
        Ok((readiness, found.or(windows.first()).map(|entered| entered.window.hwnd)))
    }

    fn patience(&self, readiness: Readiness) -> Duration {
        match readiness {
            _ if self.is_final => Duration::ZERO,
            Readiness::Changing | Readiness::Doubtful => {
                self.trail.last_input.map(|at| at + GRACE - self.began).unwrap_or_default()
            }
            _ if let Need::Element(.., Some(timeout)) = self.need => timeout,
            _ => Steps::LOAD_TIMEOUT.min(self.loaded_at + Steps::ELEMENT_TIMEOUT),
        }
    }
}

/// What is on top wins with anything that can be acted on, as it would for a person. But a control
/// with the very name, even a blocked one, never yields to a looser one. The first of the three
/// says whether it is such a control.
async fn best_window(
    windows: &[Entered],
    query: ElementQuery<'_>,
    purpose: Purpose,
) -> (bool, Readiness, Option<Hwnd>) {
    let rank = |is_certain, readiness: Readiness| (is_certain, readiness.min(Readiness::Disabled));
    let mut best = (false, Readiness::Absent, windows.first().map(|entered| entered.window.hwnd));
    for Entered { window, accessible, snapshot } in windows {
        let look = async {
            let accessible = accessible.as_ref()?;
            let mut seen = snapshot.clone();
            if seen.is_none() && query.index().is_none() {
                seen = Some(accessible.current_snapshot().await.ok()?);
            }
            Sighting::of(Look { window: accessible, query, purpose, seen }).await.ok()
        };
        let Some(Sighting { is_certain, readiness, .. }) = look.await else { continue };
        if rank(best.0, best.1) < rank(is_certain, readiness) {
            best = (is_certain, readiness, Some(window.hwnd));
        }
        if is_certain && readiness >= Readiness::Disabled {
            break;
        }
    }
    best
}
