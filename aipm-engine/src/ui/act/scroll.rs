//! Scrolling a view in a direction, and telling whether there is more.

use std::time::Duration;

use aipm_client::api::{Direction, Done};
use aipm_client::{Error, ErrorKind, Point, Rect, Result};
use tokio::time::Instant;

use super::aim::{covered_by_window, is_uncovered};
use super::scroll_bar::ScrollBar;
use super::settle::settle_before_input;
use super::{ActionContext, Attempt, Outcome, Plan, RealInput};
use crate::model::{Element, Presence, Role, Tree};
use crate::platform::{Action, Edge, Scope, Wheel};
use crate::ui::read::{screen_rects, visible_part};
use crate::ui::window::{AccessibleWindow, Listener, check_not_blocked};

/// As far as Chromium goes at twice the scale, and others go less far, so nothing is skipped.
const PIXELS_A_NOTCH: u32 = 240;
const NOTCHES_TO_AN_END: u32 = 200;
/// How long a page is given to load what the scroll made it ask for.
const LOAD_TIMEOUT: Duration = Duration::from_secs(2);
/// For how long an end is sought, which a page that loads more and more does not have.
const END_TIMEOUT: Duration = Duration::from_secs(6);
/// How many of a view's parts are asked for their places.
const MAX_PARTS: usize = 400;

/// Scrolls the window's main view.
pub(crate) async fn scroll_window(context: &ActionContext, to: Direction) -> Result<Done> {
    settle_before_input(context, true).await?;
    let Outcome { mechanism, more, .. } = match context.accessible_if_any().await? {
        Some(window) => {
            check_not_blocked(window).await?;
            scroll(context, None, to).await?
        }
        None => {
            Plan::default().real_input(wheel_over(context, context.window.rect, to)).run().await?
        }
    };
    Ok(make!(Done { mechanism, more }))
}

/// Scrolls an element or what holds it, or else the window's main view.
pub(super) async fn scroll(
    context: &ActionContext,
    element: Option<&Element>,
    to: Direction,
) -> Result<Outcome> {
    let window = context.accessible().await?;
    let tree = &window.current_snapshot().await?.tree;
    let id = element.and_then(|element| tree.position(&element.node));
    let is_shown_page = |&id: &usize| tree[id].traits.web_page && tree[id].is_shown();
    if let Some(page) = id.map_or_else(|| tree.ids().find(is_shown_page), |id| tree.page_of(id)) {
        if let Some(field) =
            id.filter(|&id| tree[id].role.holds_text() && tree[id].traits.multiline)
        {
            return Plan::default().real_input(scroll_field(context, tree, field, to)).run().await;
        }
        return scroll_page(context, tree, view_of(tree, id.unwrap_or(page), page), page, to).await;
    }
    let by_bar = async {
        let is_upright = !matches!(to, Direction::Left | Direction::Right);
        match ScrollBar::find(context, tree, id, is_upright).await? {
            Some(bar) => bar.scroll(to).await,
            None => Ok(Attempt::NotApplicable),
        }
    };
    let by_wheel = async {
        let area = match id {
            Some(id) => visible_part(window, tree, view_of(tree, id, 0)).await?,
            None => context.window.rect,
        };
        wheel_over(context, area, to).await
    };
    Plan::default().app(by_bar).real_input(by_wheel).run().await
}

/// A text area has no parts, so the places of its first and last characters tell how it moved.
async fn scroll_field(
    context: &ActionContext,
    tree: &Tree,
    id: usize,
    to: Direction,
) -> Result<Attempt> {
    let (window, node) = (context.accessible().await?, &tree[id].node);
    let last = window.app.text_length(node).await?.unwrap_or(0).saturating_sub(1);
    let end =
        if matches!(to, Direction::Up | Direction::Start | Direction::Left) { 0 } else { last };
    let beyond = || async {
        let (end, field) =
            tokio::try_join!(window.app.character_rect(node, end), window.app.own_rect(node))?;
        Ok(end.zip(field).map(|(end, field)| extent(end, to) - extent(field, to)))
    };
    let (area, began) = (visible_part(window, tree, id).await?, Instant::now());
    let mut now = beyond().await?;
    loop {
        let before = now;
        wheel_over(context, area, to).await?;
        let mut listener = Listener::new(&context.desktop, Some(window)).await?;
        listener.wait_for_quiet(Instant::now() + LOAD_TIMEOUT).await;
        now = beyond().await?;
        if !is_to_an_end(to) || now <= Some(0) || now == before || began.elapsed() > END_TIMEOUT {
            let is_upright = !matches!(to, Direction::Left | Direction::Right);
            let more = now.filter(|_| is_upright).map(|pixels| pixels > 0);
            return Ok(Attempt::Done(Outcome { more, ..Outcome::default() }));
        }
    }
}

/// A list that draws only the rows in view may learn its own length on the way to its end.
async fn scroll_page(
    context: &ActionContext,
    tree: &Tree,
    view: usize,
    page: usize,
    to: Direction,
) -> Result<Outcome> {
    let (window, began) = (context.accessible().await?, Instant::now());
    let mut outcome = scroll_page_once(context, tree, view, page, to, false).await?;
    while is_to_an_end(to) && outcome.more != Some(false) && began.elapsed() < END_TIMEOUT {
        let now = &window.current_snapshot().await?.tree;
        let [Some(view), Some(page)] = [view, page].map(|id| now.position(&tree[id].node)) else {
            break;
        };
        let is_stuck = outcome.more.is_none();
        outcome = scroll_page_once(context, now, view, page, to, is_stuck).await?;
        if is_stuck && outcome.more.is_none() {
            break;
        }
    }
    Ok(outcome)
}

fn is_to_an_end(to: Direction) -> bool {
    matches!(to, Direction::Start | Direction::End)
}

/// A page shows no scroll bars, so its parts tell how it moved and what lies beyond.
async fn scroll_page_once(
    context: &ActionContext,
    tree: &Tree,
    view: usize,
    page: usize,
    to: Direction,
    needs_wheel: bool,
) -> Result<Outcome> {
    let window = context.accessible().await?;
    let area = visible_part(window, tree, view).await?.ok_or_else(not_in_view)?;
    let before = parts(window, tree, view, to).await?;
    let mut listener = Listener::new(&context.desktop, Some(window)).await?;

    // Putting a last part at the top, or the end of a long one at the bottom, goes as far as can be.
    let to_the_end = async {
        let farthest = before.iter().max_by_key(|(_, rect)| extent(*rect, to));
        let Some(&(id, rect)) = farthest.filter(|_| is_to_an_end(to) && !needs_wheel) else {
            return Ok(Attempt::NotApplicable);
        };
        let edge =
            if (to == Direction::End) == (rect.h > area.h) { Edge::Bottom } else { Edge::Top };
        context.ask(&tree[id], Action::ScrollIntoView(edge)).await.map(Attempt::from)
    };
    let plan = Plan::default().app(to_the_end).real_input(wheel_over(context, Some(area), to));
    let mut outcome = plan.run().await?;
    listener.wait_for_quiet(Instant::now() + LOAD_TIMEOUT).await;

    let now = &window.snapshot(Scope::Window).await?.tree;
    let Some(view) = [view, page].into_iter().find_map(|id| now.position(&tree[id].node)) else {
        return Ok(outcome);
    };
    let after = parts(window, now, view, to).await?;
    let seen = visible_part(window, now, view).await?.unwrap_or(area);
    let lies_beyond = |&(id, rect): &(usize, Rect)| {
        extent(rect, to) > extent(seen, to) + 1
            || now[id].presence == Presence::Offscreen
                && extent(rect, to) > extent(middle(seen), to)
    };
    let has_moved = !before.iter().map(|it| it.1).eq(after.iter().map(|it| it.1));
    outcome.more = match (after.iter().any(lies_beyond), has_moved) {
        // A page also parks things outside itself, where no scroll reaches.
        (true, false) => None,
        (more, _) => Some(more).filter(|_| !after.is_empty()),
    };
    Ok(outcome)
}

/// Turns the real wheel over an area, without learning what came of it.
async fn wheel_over(context: &ActionContext, area: Option<Rect>, to: Direction) -> Result<Attempt> {
    let (input, area) = (RealInput::acquire(context).await?, area.ok_or_else(not_in_view)?);
    if !is_uncovered(&input, area.center(), true).await? {
        return Err(covered_by_window("another window lies over the view"));
    }
    turn_wheel(&input, area.center(), area, to).await.map(|()| Attempt::done())
}

/// Scrolls by at most the size of `area`, or as far as the wheel goes.
pub(super) async fn turn_wheel(
    input: &RealInput<'_>,
    at: Point,
    area: Rect,
    to: Direction,
) -> Result<()> {
    let notches = |length: u32| (length / PIXELS_A_NOTCH).max(1);
    let (wheel, notches) = match to {
        Direction::Start => (Wheel::Up, NOTCHES_TO_AN_END),
        Direction::End => (Wheel::Down, NOTCHES_TO_AN_END),
        Direction::Left => (Wheel::Left, notches(area.w)),
        Direction::Right => (Wheel::Right, notches(area.w)),
        Direction::Up => (Wheel::Up, notches(area.h)),
        _ => (Wheel::Down, notches(area.h)),
    };
    input.turn_wheel(at, wheel, notches).await
}

/// The nearest thing that is or holds an element, and has parts out of view.
fn view_of(tree: &Tree, id: usize, outermost: usize) -> usize {
    let is_cut = |&it: &usize| {
        it == outermost
            || tree[it].is_shown()
                && !matches!(tree[it].role, Role::Text | Role::Row | Role::ListItem)
                && tree.below(it).any(|part| tree[part].presence == Presence::Offscreen)
    };
    tree.path(id).find(is_cut).unwrap_or(outermost)
}

/// A view's parts with their places: of many, those at the end that it is scrolled to.
async fn parts(
    window: &AccessibleWindow,
    tree: &Tree,
    view: usize,
    to: Direction,
) -> Result<Vec<(usize, Rect)>> {
    let mut ids: Vec<_> = tree.below(view).collect();
    if matches!(to, Direction::Down | Direction::End) {
        ids.reverse();
    }
    ids.truncate(MAX_PARTS);
    // These give a list that draws only some of its rows its whole length.
    let holders =
        ids.first().into_iter().flat_map(|&id| tree.above(id).take_while(|&it| it != view));
    ids.extend(Vec::from_iter(holders.filter(|it| !ids.contains(it))));
    let rects = screen_rects(window, tree, &ids).await?;
    Ok(ids.into_iter().zip(rects).filter_map(|(id, rect)| Some((id, rect?))).collect())
}

/// How far a rectangle goes in a direction.
fn extent(rect: Rect, to: Direction) -> i64 {
    match to {
        Direction::Up | Direction::Start => -i64::from(rect.y),
        Direction::Left => -i64::from(rect.x),
        Direction::Right => i64::from(rect.x) + i64::from(rect.w),
        _ => i64::from(rect.y) + i64::from(rect.h),
    }
}

fn middle(rect: Rect) -> Rect {
    Rect { x: rect.center().x, y: rect.center().y, w: 0, h: 0 }
}

fn not_in_view() -> Error {
    Error::new(ErrorKind::TargetCovered, "the view to scroll has no known place on the screen")
        .with_next_action("Scroll to it without a direction first, or press pagedown in it.")
}
