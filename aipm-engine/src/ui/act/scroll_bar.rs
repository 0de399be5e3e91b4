//! Scrolling through a view's scroll bar, which works behind other windows.

use aipm_client::api::Direction;
use aipm_client::{Rect, Result};
use tokio::time::{Instant, sleep};

use super::aim::{Located, SCROLL_PAUSE, SCROLL_TIMEOUT};
use super::context::ActionContext;
use crate::model::{Element, Role, Tree};
use crate::platform::{Action, NumberRange};
use crate::util::deadline::Deadline;

/// How many presses of a bar's arrow one scroll stands for. In GTK ten make a screenful.
const ARROW_PRESSES: f64 = 9.0;

pub(super) struct ScrollBar {
    handle: Element,
    track: Rect,
    now: f64,
    range: NumberRange,
}

impl ActionContext {
    /// The bar that moves an element, or without one the window's longest.
    pub(super) async fn scroll_bar(
        &self,
        tree: &Tree,
        element: Option<usize>,
        is_upright: bool,
    ) -> Result<Option<ScrollBar>> {
        let window = self.accessible().await?;
        let near = |holder: usize| {
            let children = tree[holder].children.iter();
            children.flat_map(|child| std::iter::once(child).chain(&tree[*child].children)).copied()
        };
        let mut ids: Vec<_> = match element {
            Some(id) => tree.path(id).flat_map(near).collect(),
            None => tree.ids().collect(),
        };
        ids.retain(|&id| tree[id].role == Role::ScrollBar);
        let placed = ids.iter().zip(window.rects(tree, &ids).await?);
        let mut bars: Vec<_> = placed.filter_map(|(&id, rect)| Some((id, rect?))).collect();
        bars.retain(|(_, it)| (it.h > it.w) == is_upright);
        if element.is_none() {
            bars.sort_by_key(|(_, it)| std::cmp::Reverse((it.h.max(it.w), it.x)));
        }
        for (bar, track) in bars {
            let mut parts = std::iter::once(bar).chain(tree.below(bar)).map(|it| &tree[it]);
            let Some(handle) = parts.find(|it| it.traits.has_number) else { continue };
            let handle = handle.clone();
            let (now, range) = tokio::try_join!(
                window.app.number(&handle.node),
                window.app.number_range(&handle.node)
            )?;
            if let Some((now, range)) = now.zip(range) {
                return Ok(Some(ScrollBar { handle, track, now, range }));
            }
        }
        Ok(None)
    }

    /// Says whether the bar can go further that way. `None` when the app does not let it be moved.
    pub(super) async fn move_bar(&self, bar: &ScrollBar, to: Direction) -> Result<Option<bool>> {
        let app = &self.accessible().await?.app;
        let (low, high) = (*bar.range.start(), *bar.range.end());
        let step = app.number_step(&bar.handle.node).await?.map(|step| step * ARROW_PRESSES);
        let (value, is_forward) = match (to, step) {
            (Direction::Start, _) => (low, false),
            (Direction::End, _) => (high, true),
            (Direction::Up | Direction::Left, Some(step)) => (bar.now - step, false),
            (_, Some(step)) => (bar.now + step, true),
            (_, None) => return Ok(None),
        };
        let has_more = |now: f64, range: &NumberRange| match is_forward {
            true => range.end() - now >= 0.5,
            false => now - range.start() >= 0.5,
        };
        if !has_more(bar.now, &bar.range) {
            return Ok(Some(false));
        }
        self.set_bar(bar, value).await?;
        let has_moved = || async { Ok(app.number(&bar.handle.node).await? != Some(bar.now)) };
        if !Deadline::after(SCROLL_TIMEOUT).until(has_moved).await? {
            return Ok(None);
        }
        let (now, range) =
            tokio::try_join!(app.number(&bar.handle.node), app.number_range(&bar.handle.node))?;
        Ok(Some(now.zip(range).is_some_and(|(now, range)| has_more(now, &range))))
    }

    /// Moves the nearest bar so far that the element comes to the middle, and says whether it moved.
    pub(super) async fn centre_with_bar(
        &self,
        element: &Located<'_>,
        is_upright: bool,
    ) -> Result<bool> {
        let (window, tree) = (self.accessible().await?, element.tree());
        let along = |rect: Rect| if is_upright { rect.center().y } else { rect.center().x };
        let place = async || {
            Ok::<_, aipm_client::Error>(window.rects(tree, &[element.id]).await?[0].map(along))
        };
        let bar = self.scroll_bar(tree, Some(element.id), is_upright).await?;
        let Some((bar, before)) = bar.zip(place().await?) else { return Ok(false) };
        let (now, middle) = (bar.now, along(bar.track));

        // A first step tells how many of the screen's pixels one of the bar's units is.
        let step = (bar.range.end() - bar.range.start()) / 16.0;
        let stepped =
            self.set_bar(&bar, now + step.max(1.0).copysign((before - middle).into())).await?;
        let started = Instant::now();
        while stepped != now && started.elapsed() < SCROLL_TIMEOUT {
            sleep(SCROLL_PAUSE).await;
            if let Some(moved) = place().await?.filter(|&it| it != before) {
                let units_a_pixel = (stepped - now) / f64::from(before - moved);
                self.set_bar(&bar, stepped + f64::from(moved - middle) * units_a_pixel).await?;
                break;
            }
        }
        Ok(stepped != now)
    }

    /// Gives the value that was asked for, which lies within the bar's range.
    async fn set_bar(&self, bar: &ScrollBar, value: f64) -> Result<f64> {
        let value = value.clamp(*bar.range.start(), *bar.range.end());
        let app = &self.accessible().await?.app;
        app.perform(&self.permit, &bar.handle, Action::SetNumber(value)).await.map(|_| value)
    }
}
