//! Proves that a point belongs to an element before the pointer goes there.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Point, Rect, Remedy, Result};
use tokio::time::Instant;

use super::scroll_bar::centre_with_bar;
use super::timeouts::{APPLY_TIMEOUT, SCROLL_PAUSE, SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::{ActionContext, Attempt, LiveElement, Located, RealInput};
use crate::model::{Element, Role, Tree};
use crate::platform::{Action, Edge};
use crate::ui::read::{Hit, MIN_PIXELS, hit_test, screen_rects, visible_part};
use crate::ui::select::target_at;
use crate::ui::window::AccessibleWindow;
use crate::util::{Deadline, clip};

/// After these, no further point and no further way to reveal is tried, so that a slow app gets a
/// refusal within the client's time.
const POINTS_TIMEOUT: Duration = Duration::from_secs(1);
const REVEAL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PARTS_AVOIDED: usize = 32;
const TITLE_PIXELS: u32 = 22;
pub(super) const OUTSIDE_OR_COVERED: &str =
    "the point is outside the window, or something else lies over it";

/// Why the pointer cannot reach an element.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Obstacle {
    OutOfView,
    OtherElement(Option<usize>),
    OtherWindow,
}

/// `None` when the element need only show in its own window.
type Pointer<'a> = Option<&'a RealInput<'a>>;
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

/// A point at which a press reaches the element, which is brought into view if need be.
pub(super) async fn reach(input: &RealInput<'_>, element: &Located<'_>) -> Result<Point> {
    check_no_other_menu(element)?;
    aim_revealing(Some(input), element, &WAYS_TO_REVEAL).await?.map_err(|it| refusal(element, it))
}

/// Scrolls until the element shows in its window, which may itself be behind others.
pub(super) async fn bring_into_view(live: &LiveElement<'_>) -> Result<Attempt> {
    let element = live.locate().await?;
    let [without_focus @ .., _] = &WAYS_TO_REVEAL;
    let ways = if live.context.is_in_front().await { &WAYS_TO_REVEAL[..] } else { without_focus };
    match aim_revealing(None, &element, ways).await? {
        Ok(_) => Ok(Attempt::done()),
        Err(obstacle) => Err(refusal(&element, obstacle)),
    }
}

async fn aim_revealing(input: Pointer<'_>, element: &Located<'_>, ways: &[Reveal]) -> Result<Aim> {
    let mut aim = aim_at(input, element).await?;
    let (started, mut has_moved) = (Instant::now(), false);
    for &way in ways {
        let is_closed = element.tree()[element.id].is_closed();
        if is_closed
            || started.elapsed() > REVEAL_TIMEOUT
            || matches!(aim, Ok(_) | Err(Obstacle::OtherWindow))
        {
            break;
        }
        if reveal(element, way).await? {
            (aim, has_moved) = (aim_once_still(input, element).await?, true);
        }
    }
    // An app lists an element before it has given it its place, and then finds only its holder there.
    let is_unplaced = |aim: &Aim| match *aim {
        Err(Obstacle::OtherElement(cover)) => name_of_cover(element, cover).is_none(),
        _ => false,
    };
    if is_unplaced(&aim) && started.elapsed() < REVEAL_TIMEOUT {
        let again = || aim_at(input, element);
        aim = Deadline::after(APPLY_TIMEOUT).poll(again, |aim| !is_unplaced(aim)).await?;
        has_moved = true;
    }
    if has_moved {
        // A list that scrolls gives its rows to other items.
        target_at(element.live.window, element.live.index).await?;
    }
    Ok(aim)
}

/// Like [`reach`], but nothing is moved.
pub(super) async fn reach_in_place(input: &RealInput<'_>, element: &Located<'_>) -> Result<Point> {
    aim_at(Some(input), element).await?.map_err(|obstacle| refusal(element, obstacle))
}

/// Whether a press at this point goes to the window, or to a popup of its app.
pub(super) async fn is_uncovered(
    input: &RealInput<'_>,
    point: Point,
    may_be_popup: bool,
) -> Result<bool> {
    let ActionContext { desktop, window, .. } = input.context;
    let windows = &desktop.platform.windows;
    Ok(match windows.window_at(point).await? {
        None if may_be_popup
            && windows.popup_owner_at(point).await?.is_some_and(|it| Some(it) == window.pid()) =>
        {
            true
        }
        Some(top) if top == window.hwnd => true,
        _ => input.pierces() && window.rect.is_some_and(|area| area.contains(point)),
    })
}

async fn aim_at(input: Pointer<'_>, element: &Located<'_>) -> Result<Aim> {
    let (window, tree, id) = (element.live.window, element.tree(), element.id);
    // A press on a row's own button would be a press on that button.
    let is_other_control = |&it: &usize| {
        (tree[it].role.is_clicked() || tree[it].role.holds_text())
            && tree[it].name() != tree[id].name()
    };
    let parts: Vec<_> = tree.below(id).filter(is_other_control).take(MAX_PARTS_AVOIDED).collect();
    let (visible, parts) =
        tokio::try_join!(own_part(window, tree, id), screen_rects(window, tree, &parts))?;
    let Some(mut points) = visible.map(|it| Vec::from(points_in(it))) else {
        return Ok(Err(Obstacle::OutOfView));
    };
    if let Some(label) = label_in(tree, id)
        && let Some(label) = visible_part(window, tree, label).await?
        && visible.is_some_and(|it| it.contains(label.center()))
    {
        points.insert(0, label.center());
    }
    points.sort_by_key(|&point| parts.iter().flatten().any(|part| part.contains(point)));

    let (started, mut first_obstacle) = (Instant::now(), None);
    for point in points {
        let obstacle = match (hit_test(window, tree, id, point).await?, input) {
            (Hit::Other(cover), _) if !cover.is_some_and(|it| is_face_of(tree, it, id)) => {
                Obstacle::OtherElement(cover)
            }
            (_, Some(input))
                if !is_uncovered(input, point, tree.popup_of(id).is_some()).await? =>
            {
                Obstacle::OtherWindow
            }
            _ => return Ok(Ok(point)),
        };
        first_obstacle.get_or_insert(obstacle);
        if started.elapsed() > POINTS_TIMEOUT {
            break;
        }
    }
    Ok(Err(first_obstacle.unwrap_or(Obstacle::OutOfView)))
}

/// What shows of an element, without the rows of an open branch, which its rectangle may take in.
async fn own_part(window: &AccessibleWindow, tree: &Tree, id: usize) -> Result<Option<Rect>> {
    let is_inner_row = |&it: &usize| is_row_below(tree, it, id) && !tree[it].is_closed();
    let inner = Vec::from_iter(tree.below(id).find(is_inner_row));
    let (visible, inner) =
        tokio::try_join!(visible_part(window, tree, id), screen_rects(window, tree, &inner))?;
    Ok(match (visible, inner.first()) {
        (Some(whole), Some(Some(row))) if row.x < whole.x.saturating_add_unsigned(whole.w) => {
            let above = u32::try_from(row.y.saturating_sub(whole.y)).unwrap_or(0);
            Some(Rect { h: whole.h.min(above), ..whole }).filter(|it| it.h > 0)
        }
        // A spinner's arrows are at its end, and may be in no tree.
        (Some(whole), _) if tree[id].role == Role::Spinner && tree[id].traits.editable => {
            Some(Rect { w: whole.w.div_ceil(3), ..whole })
        }
        // A group with a mark takes a click only on its title.
        (Some(whole), _) if is_marked_group(tree, id) => {
            Some(Rect { w: whole.w.min(TITLE_PIXELS), h: whole.h.min(TITLE_PIXELS), ..whole })
        }
        _ if (!tree[id].is_shown() || visible.is_none_or(|it| it.w.min(it.h) < MIN_PIXELS))
            && let Some(label) = label_after(tree, id) =>
        {
            visible_part(window, tree, label).await?
        }
        _ => visible,
    })
}

fn is_marked_group(tree: &Tree, id: usize) -> bool {
    let is_member = |it: usize| {
        tree[it].role.is_control() || tree[it].role == Role::Group && !tree[it].name().is_empty()
    };
    tree[id].role == Role::CheckBox && tree.page_of(id).is_none() && tree.below(id).any(is_member)
}

fn is_row_below(tree: &Tree, inner: usize, id: usize) -> bool {
    let is_row = |role| matches!(role, Role::TreeItem | Role::ListItem | Role::MenuItem);
    is_row(tree[id].role) && is_row(tree[inner].role) && tree.popup_of(inner) == tree.popup_of(id)
}

/// The words that name a row of a page. The room beside them may take no clicks.
fn label_in(tree: &Tree, id: usize) -> Option<usize> {
    let (row, mut parts) = (&tree[id], tree.below(id).take(MAX_PARTS_AVOIDED));
    let is_label = |&it: &usize| {
        let words = tree[it].caption();
        tree[it].role == Role::Text && !words.is_empty() && row.caption().ends_with(words)
    };
    let is_wide = matches!(row.role, Role::TreeItem | Role::HeaderItem);
    parts.find(is_label).filter(|_| is_wide && tree.page_of(id).is_some())
}

/// The label that a page draws in the place of a box or a radio button that it hides.
fn label_after(tree: &Tree, id: usize) -> Option<usize> {
    let (siblings, at) = tree.siblings(id);
    let is_label = |&it: &usize| {
        tree[it].role == Role::Text && tree[it].traits.inline && !tree[it].traits.text_run
    };
    // Other words would be those of the next control.
    let is_its = |&label: &usize| {
        let mut words = tree.subtree(label).map(|it| tree[it].caption());
        words.all(|it| !it.contains(char::is_alphanumeric) || it == tree[id].name())
    };
    siblings
        .get(at + 1)
        .copied()
        .filter(|it| tree[id].traits.checkable && is_label(it) && is_its(it))
}

/// A page may draw a field or a box with other elements, over one that only takes the input.
fn is_face_of(tree: &Tree, cover: usize, id: usize) -> bool {
    use Role::*;
    matches!(tree[id].role, ComboBox | Edit | CheckBox | RadioButton)
        && matches!(tree[cover].role, Group | Text | Image)
        && tree.page_of(id).is_some()
        && tree.is_within(cover, &[tree.box_of(id), label_after(tree, id).unwrap_or(id)])
        && !tree.above(cover).any(|it| tree[it].role.is_clicked())
}

/// A scroll may be animated, so a point counts only when it holds twice.
async fn aim_once_still(input: Pointer<'_>, element: &Located<'_>) -> Result<Aim> {
    let shown_by = Instant::now() + SHORT_TIMEOUT;
    let mut deadline = Deadline::after(SHOW_TIMEOUT).every(SCROLL_PAUSE);
    let mut last = Err(Obstacle::OutOfView);
    while deadline.pause().await {
        let aim = aim_at(input, element).await?;
        let holds = matches!(aim, Ok(_) | Err(Obstacle::OtherWindow)) && aim == last;
        if holds || aim.is_err() && Instant::now() > shown_by {
            return Ok(aim);
        }
        last = aim;
    }
    Ok(Err(Obstacle::OutOfView))
}

/// Whether the app has this way of bringing an element into view.
async fn reveal(element: &Located<'_>, way: Reveal) -> Result<bool> {
    let action = match way {
        Reveal::ScrollBar { is_upright } => return centre_with_bar(element, is_upright).await,
        Reveal::Scroll(edge) => Action::ScrollIntoView(edge),
        Reveal::Focus => Action::Focus,
    };
    let live = element.live;
    let is_accepted = live.ask(action).await?.is_accepted();
    // The focus selects a row, and turns to a tab.
    if is_accepted && matches!(way, Reveal::Focus) && live.element.traits.selectable {
        live.context.note_sent(true);
    }
    Ok(is_accepted)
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
    let is_open_item =
        |id: usize| tree[id].role.is_option() && tree[id].is_shown() && tree.popup_of(id).is_some();
    let is_part_of_menus =
        tree.popup_of(element.id).is_some() || tree[element.id].role == Role::MenuItem;
    if is_part_of_menus || !tree.ids().any(is_open_item) {
        return Ok(());
    }
    let message = "a menu or a list is open, and a click would only close it";
    Err(Error::new(ErrorKind::TargetCovered, message)
        .with_remedy(Remedy::SendKeys, "Close it first with the key escape."))
}

/// Whether a refusal is for something in the window that would take a person's click too. Over the
/// words of a menu's item or of an option, a browser may only guess, and name what lies beneath.
pub(super) fn is_truly_covered(element: &Element, refusal: &Error) -> bool {
    refusal.remedy() == Some(Remedy::GetTree)
        && refusal.kind() == ErrorKind::TargetCovered
        && !element.is_list_item()
}

pub(super) fn covered_by_window(message: &str) -> Error {
    Error::new(ErrorKind::TargetCovered, message)
        .with_remedy(Remedy::ListWindows, "See what is there.")
}

fn refusal(element: &Located<'_>, obstacle: Obstacle) -> Error {
    const MAX_NAME_CHARS: usize = 60;
    let (tree, index) = (element.tree(), element.live.index);
    let because =
        |cause: &str| Error::new(ErrorKind::TargetCovered, format!("element {index} {cause}"));
    match obstacle {
        Obstacle::OtherWindow => {
            covered_by_window(&format!("another window lies over element {index}"))
        }
        Obstacle::OutOfView if tree[element.id].is_closed() => {
            because("is in a closed menu or list, or on another tab")
                .with_next_action("Open what holds it first.")
        }
        Obstacle::OutOfView if tree.popup_of(element.id).is_some() => {
            because("is in a popup whose place the app does not know")
                .with_remedy(Remedy::SendKeys, "Move to it with the arrow keys.")
        }
        Obstacle::OutOfView => {
            because("is not on the screen, and the app would not bring it into view")
                .with_remedy(Remedy::Act, "Scroll in a direction. Or make the window larger.")
        }
        Obstacle::OtherElement(cover) => {
            let name =
                name_of_cover(element, cover).map(|it| format!("{:?}", clip(it, MAX_NAME_CHARS)));
            let name = name.as_deref().unwrap_or("something else in the window");
            because(&format!("lies under {name}"))
                .with_remedy(Remedy::GetTree, "See what covers it. Then close or move that.")
        }
    }
}

/// `None` unless it has a name, or lies in something named that does not hold the element too.
fn name_of_cover<'a>(element: &'a Located<'_>, cover: Option<usize>) -> Option<&'a str> {
    let tree = element.tree();
    let named = tree.path(cover?).find(|&id| !tree[id].name().is_empty())?;
    (!tree.is_within(element.id, &[named])).then(|| tree[named].name())
}
