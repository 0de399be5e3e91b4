//! Proves that a point belongs to an element before the pointer goes there.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Point, Rect, Result};
use tokio::time::{Instant, sleep};

use super::context::ActionContext;
use crate::model::{Presence, Role, Tree};
use crate::platform::{Action, Answer, Edge, Snapshot};
use crate::ui::places::Hit;
use crate::ui::window::{Target, element_gone};
use crate::util::text::clip;

/// How long a scroll is given to show, and the pause that tells whether it has ended.
pub(super) const SCROLL_TIMEOUT: Duration = Duration::from_millis(500);
pub(super) const SCROLL_PAUSE: Duration = Duration::from_millis(60);
/// After these, no further point and no further way to reveal is tried, so that a slow app gets a
/// refusal within the client's time.
const POINTS_TIMEOUT: Duration = Duration::from_secs(1);
const REVEAL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PARTS_AVOIDED: usize = 32;

/// Why the pointer cannot reach an element.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Obstacle {
    OutOfView,
    OtherElement(Option<usize>),
    OtherWindow,
}

type Aim = std::result::Result<Point, Obstacle>;

#[derive(Clone, Copy)]
enum Reveal {
    Scroll(Edge),
    ScrollBar { is_upright: bool },
    Focus,
}

/// Scrolling to an edge gets an element from under a fixed header or footer.
const WAYS_TO_REVEAL: [Reveal; 7] = [
    Reveal::Scroll(Edge::Nearest),
    Reveal::Scroll(Edge::Bottom),
    Reveal::Scroll(Edge::Top),
    Reveal::ScrollBar { is_upright: true },
    // Again, for a scroll bar that counts in rows.
    Reveal::ScrollBar { is_upright: true },
    Reveal::ScrollBar { is_upright: false },
    Reveal::Focus,
];

/// An element, in the window that it was found in.
pub(super) struct Located<'a> {
    pub(super) target: &'a Target,
    snapshot: Arc<Snapshot>,
    pub(super) id: usize,
}

impl Located<'_> {
    pub(super) fn tree(&self) -> &Tree {
        &self.snapshot.tree
    }
}

impl ActionContext {
    /// `seen` is a current snapshot, if there is one at hand.
    pub(super) async fn locate<'a>(
        &self,
        target: &'a Target,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Located<'a>> {
        let snapshot = match seen {
            Some(snapshot) => snapshot,
            None => self.accessible().await?.current_snapshot().await?,
        };
        let id = snapshot.tree.position(&target.element.node);
        Ok(Located { target, id: id.ok_or_else(|| element_gone(target.index))?, snapshot })
    }

    /// A point at which a press reaches the element, which is brought into view if need be.
    pub(super) async fn reach(&self, element: &Located<'_>) -> Result<Point> {
        check_no_other_menu(element)?;
        self.aim_revealing(element, &WAYS_TO_REVEAL).await?.map_err(|it| refusal(element, it))
    }

    /// Scrolls until the element shows in its window, which may itself be behind others.
    pub(super) async fn bring_into_view(&self, element: &Located<'_>) -> Result<()> {
        let [without_focus @ .., _] = WAYS_TO_REVEAL;
        let ways = match self.check_in_front().await {
            Ok(()) => &WAYS_TO_REVEAL[..],
            Err(_) => &without_focus,
        };
        match self.aim_revealing(element, ways).await? {
            Ok(_) | Err(Obstacle::OtherWindow) => Ok(()),
            Err(obstacle) => Err(refusal(element, obstacle)),
        }
    }

    async fn aim_revealing(&self, element: &Located<'_>, ways: &[Reveal]) -> Result<Aim> {
        let mut aim = self.aim(element).await?;
        let (started, mut has_moved) = (Instant::now(), false);
        for &way in ways {
            let is_closed = element.tree()[element.id].presence == Presence::Closed;
            if is_closed
                || started.elapsed() > REVEAL_TIMEOUT
                || matches!(aim, Ok(_) | Err(Obstacle::OtherWindow))
            {
                break;
            }
            if self.reveal(element, way).await? {
                (aim, has_moved) = (self.aim_once_still(element).await?, true);
            }
        }
        if has_moved {
            // A list that scrolls gives its rows to other items.
            self.accessible().await?.target_at(element.target.index).await?;
        }
        Ok(aim)
    }

    /// Like [`reach`](Self::reach), but nothing is moved.
    pub(super) async fn reach_in_place(&self, element: &Located<'_>) -> Result<Point> {
        self.aim(element).await?.map_err(|obstacle| refusal(element, obstacle))
    }

    /// Whether a press at this point goes to the window, or to a popup of its app.
    pub(super) async fn is_uncovered(&self, point: Point, may_be_popup: bool) -> Result<bool> {
        let windows = &self.desktop.platform.windows;
        Ok(match windows.window_at(point).await? {
            None if may_be_popup => {
                windows.popup_owner_at(point).await?.is_some_and(|it| Some(it) == self.window.pid())
            }
            window => window == Some(self.window.hwnd),
        })
    }

    async fn aim(&self, element: &Located<'_>) -> Result<Aim> {
        let (window, tree, id) = (self.accessible().await?, element.tree(), element.id);
        // A press on a row's own button would be a press on that button.
        let is_other_control = |&it: &usize| {
            (tree[it].role.is_clicked() || tree[it].role.holds_text())
                && tree[it].name() != tree[id].name()
        };
        let parts: Vec<_> =
            tree.below(id).filter(is_other_control).take(MAX_PARTS_AVOIDED).collect();
        let (visible, parts) =
            tokio::try_join!(window.visible_part(tree, id), window.rects(tree, &parts))?;
        let Some(mut points) = visible.map(points_in) else { return Ok(Err(Obstacle::OutOfView)) };
        points.sort_by_key(|&point| parts.iter().flatten().any(|part| part.contains(point)));

        let (started, mut first_obstacle) = (Instant::now(), None);
        for point in points {
            let obstacle = match window.hit(tree, id, point).await? {
                Hit::Other(cover) => Obstacle::OtherElement(cover),
                _ if self.is_uncovered(point, tree.popup_of(id).is_some()).await? => {
                    return Ok(Ok(point));
                }
                _ => Obstacle::OtherWindow,
            };
            first_obstacle.get_or_insert(obstacle);
            if started.elapsed() > POINTS_TIMEOUT {
                break;
            }
        }
        Ok(Err(first_obstacle.unwrap_or(Obstacle::OutOfView)))
    }

    /// A scroll may be animated, so a point counts only when it holds twice.
    async fn aim_once_still(&self, element: &Located<'_>) -> Result<Aim> {
        let (started, mut last) = (Instant::now(), Err(Obstacle::OutOfView));
        loop {
            sleep(SCROLL_PAUSE).await;
            let aim = self.aim(element).await?;
            let time_allowed = if aim.is_ok() { 6 * SCROLL_TIMEOUT } else { SCROLL_TIMEOUT };
            if matches!(aim, Ok(_) | Err(Obstacle::OtherWindow)) && aim == last {
                return Ok(aim);
            } else if started.elapsed() > time_allowed {
                return Ok(aim.and(Err(Obstacle::OutOfView)));
            }
            last = aim;
        }
    }

    /// Whether the app has this way of bringing an element into view.
    async fn reveal(&self, element: &Located<'_>, way: Reveal) -> Result<bool> {
        let (app, node) = (&self.accessible().await?.app, &element.target.element);
        match way {
            Reveal::Scroll(edge) => app
                .perform(&self.permit, node, Action::ScrollIntoView(edge))
                .await
                .map(Answer::is_accepted),
            Reveal::ScrollBar { is_upright } => self.centre_with_bar(element, is_upright).await,
            Reveal::Focus => {
                app.perform(&self.permit, node, Action::Focus).await.map(Answer::is_accepted)
            }
        }
    }
}

/// The middle first.
fn points_in(rect: Rect) -> [Point; 5] {
    [(4, 4), (1, 4), (7, 4), (6, 2), (2, 6)].map(|(right, down)| Point {
        x: rect.x.saturating_add_unsigned(rect.w * right / 8),
        y: rect.y.saturating_add_unsigned(rect.h * down / 8),
    })
}

/// While a menu is open, a press anywhere else only closes it.
fn check_no_other_menu(element: &Located<'_>) -> Result<()> {
    let tree = element.tree();
    let is_open_item = |id: usize| {
        tree[id].role.is_option()
            && tree[id].presence == Presence::Shown
            && tree.popup_of(id).is_some()
    };
    let is_part_of_menus =
        tree.popup_of(element.id).is_some() || tree[element.id].role == Role::MenuItem;
    if is_part_of_menus || !tree.ids().any(is_open_item) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::TargetCovered,
        "a menu or a list is open, and a click would only close it",
    )
    .with_next_action("Close it first: call ui_send_keys with the key escape."))
}

pub(super) fn covered_by_window(message: &str) -> Error {
    Error::new(ErrorKind::TargetCovered, message)
        .with_next_action("See with list_windows what is there.")
}

fn refusal(element: &Located<'_>, obstacle: Obstacle) -> Error {
    const MAX_NAME_CHARS: usize = 60;
    let (tree, index) = (element.tree(), element.target.index);
    let (cause, remedy) = match obstacle {
        Obstacle::OtherWindow => {
            return covered_by_window(&format!("another window lies over element {index}"));
        }
        Obstacle::OutOfView if tree[element.id].presence == Presence::Closed => {
            ("is in a closed menu or list, or on another tab".into(), "Open what holds it first.")
        }
        Obstacle::OutOfView if tree.popup_of(element.id).is_some() => (
            "is in a popup whose place the app does not know".into(),
            "Move to it with the arrow keys of ui_send_keys.",
        ),
        Obstacle::OutOfView => (
            "is not on the screen, and the app would not bring it into view".into(),
            "Scroll in a direction with ui_act, or make the window larger.",
        ),
        Obstacle::OtherElement(cover) => {
            let named = cover.and_then(|it| tree.path(it).find(|&it| !tree[it].name().is_empty()));
            let named = named.filter(|&it| !tree.path(element.id).any(|holder| holder == it));
            let name = named.map(|it| format!("{:?}", clip(tree[it].name(), MAX_NAME_CHARS)));
            (
                format!("lies under {}", name.as_deref().unwrap_or("something else in the window")),
                "Close or move what covers it: get_ui_tree shows what there is.",
            )
        }
    };
    Error::new(ErrorKind::TargetCovered, format!("element {index} {cause}"))
        .with_next_action(remedy)
}
