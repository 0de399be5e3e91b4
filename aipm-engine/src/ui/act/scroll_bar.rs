//! Scrolling through a view's scroll bar, which works behind other windows.

use aipm_client::api::Direction;
use aipm_client::{Error, Rect, Result};

use super::timeouts::{SCROLL_PAUSE, SHORT_TIMEOUT};
use super::{ActionContext, Attempt, Located, Outcome};
use crate::model::{Element, Role, Tree};
use crate::platform::{Action, NumberRange};
use crate::ui::read::screen_rects;
use crate::ui::window::AccessibleWindow;
use crate::util::Deadline;

/// How many presses of a bar's arrow one scroll stands for. In GTK ten make a screenful.
const ARROW_PRESSES: f64 = 9.0;

pub(super) struct ScrollBar<'a> {
    context: &'a ActionContext,
    handle: Element,
    track: Rect,
    now: f64,
    range: NumberRange,
}

impl<'a> ScrollBar<'a> {
    /// The bar that moves an element, or without one the window's longest.
    pub(super) async fn find(
        context: &'a ActionContext,
        tree: &Tree,
        element: Option<usize>,
        is_upright: bool,
    ) -> Result<Option<Self>> {
        let window = context.accessible().await?;
        let near = |holder: usize| {
            let children = tree[holder].children.iter();
            children.flat_map(|child| std::iter::once(child).chain(&tree[*child].children)).copied()
        };
        let mut ids: Vec<_> = match element {
            Some(id) => tree.path(id).flat_map(near).collect(),
            None => tree.ids().collect(),
        };
        ids.retain(|&id| tree[id].role == Role::ScrollBar);
        let placed = ids.iter().zip(screen_rects(window, tree, &ids).await?);
        let mut bars: Vec<_> = placed.filter_map(|(&id, rect)| Some((id, rect?))).collect();
        bars.retain(|(_, it)| (it.h > it.w) == is_upright);
        if element.is_none() {
            bars.sort_by_key(|(_, it)| std::cmp::Reverse((it.h.max(it.w), it.x)));
        }
        for (bar, track) in bars {
            let mut parts = tree.subtree(bar).map(|it| &tree[it]);
            let Some(handle) = parts.find(|it| it.traits.has_number) else { continue };
            if let Some((now, range)) = position(window, handle).await? {
                return Ok(Some(Self { context, handle: handle.clone(), track, now, range }));
            }
        }
        Ok(None)
    }

    /// The outcome says whether the bar can go further that way.
    pub(super) async fn scroll(&self, to: Direction) -> Result<Attempt> {
        let (window, node) = (self.context.accessible().await?, &self.handle.node);
        let step = window.app.number_step(node).await?.map(|step| step * ARROW_PRESSES);
        let (value, is_forward) = match (to, step) {
            (Direction::Start, _) => (*self.range.start(), false),
            (Direction::End, _) => (*self.range.end(), true),
            (Direction::Up | Direction::Left, Some(step)) => (self.now - step, false),
            (_, Some(step)) => (self.now + step, true),
            (_, None) => return Ok(Attempt::NotApplicable),
        };
        let has_more = |(now, range): (f64, NumberRange)| match is_forward {
            true => range.end() - now >= 0.5,
            false => now - range.start() >= 0.5,
        };
        let mut more = has_more((self.now, self.range.clone()));
        if more {
            self.set(value).await?;
            let has_moved = || async { Ok(window.app.number(node).await? != Some(self.now)) };
            if !Deadline::after(SHORT_TIMEOUT).until(has_moved).await? {
                return Ok(Attempt::NotApplicable);
            }
            more = position(window, &self.handle).await?.is_some_and(has_more);
        }
        Ok(Attempt::Done(Outcome { more: Some(more), ..Outcome::default() }))
    }

    /// Gives the value that was asked for, which lies within the bar's range.
    async fn set(&self, value: f64) -> Result<f64> {
        let value = value.clamp(*self.range.start(), *self.range.end());
        self.context.ask(&self.handle, Action::SetNumber(value)).await.map(|_| value)
    }
}

async fn position(
    window: &AccessibleWindow,
    handle: &Element,
) -> Result<Option<(f64, NumberRange)>> {
    let (app, node) = (&window.app, &handle.node);
    let (now, range) = tokio::try_join!(app.number(node), app.number_range(node))?;
    Ok(now.zip(range))
}

/// Moves the nearest bar so far that the element comes to the middle, and says whether it moved.
pub(super) async fn centre_with_bar(element: &Located<'_>, is_upright: bool) -> Result<bool> {
    let (live, tree) = (element.live, element.tree());
    let along = |rect: Rect| if is_upright { rect.center().y } else { rect.center().x };
    let place = || async {
        Ok::<_, Error>(screen_rects(live.window, tree, &[element.id]).await?[0].map(along))
    };
    let bar = ScrollBar::find(live.context, tree, Some(element.id), is_upright).await?;
    let Some((bar, before)) = bar.zip(place().await?) else { return Ok(false) };
    let middle = along(bar.track);

    // A first step tells how many of the screen's pixels one of the bar's units is.
    let step = (bar.range.end() - bar.range.start()) / 16.0;
    let stepped = bar.set(bar.now + step.max(1.0).copysign((before - middle).into())).await?;
    if stepped == bar.now {
        return Ok(false);
    }
    let mut deadline = Deadline::after(SHORT_TIMEOUT).every(SCROLL_PAUSE);
    while deadline.pause().await {
        if let Some(moved) = place().await?.filter(|&place| place != before) {
            let units_a_pixel = (stepped - bar.now) / f64::from(before - moved);
            bar.set(stepped + f64::from(moved - middle) * units_a_pixel).await?;
            break;
        }
    }
    Ok(true)
}
