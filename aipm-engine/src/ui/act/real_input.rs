//! Actions with the real keyboard and pointer, which go wherever the focus or the pointer is.
//! So each first makes sure of where that is, and afterwards of what arrived.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::DragEnds;
use aipm_client::{Error, ErrorKind, Point, Result};
use tokio::time::{Instant, sleep_until};

use super::aim::{Located, covered_by_window};
use super::context::ActionContext;
use super::effect::Effect;
use super::typed::ShownText;
use crate::model::{Chord, Role};
use crate::platform::{InputDevice, Platform, Press, Snapshot};
use crate::ui::window::Target;
use crate::util::deadline::Deadline;
use crate::util::sync::{internal_error, lock};
use crate::util::text::clip;

const MAX_TOOLTIP_CHARS: usize = 500;
const SHOW_TIMEOUT: Duration = Duration::from_secs(3);
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
/// Two presses this close make a double click, by the widest defaults of any toolkit and scale.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(550);
const DOUBLE_CLICK_DISTANCE: u32 = 16;

impl ActionContext {
    pub(crate) async fn focus(&self) -> Result<()> {
        let (windows, hwnd) = (&self.desktop.platform.windows, self.window.hwnd);
        windows.activate(&self.permit, hwnd).await?;
        if Deadline::after(FOCUS_TIMEOUT).until(|| windows.has_keyboard(hwnd)).await? {
            return Ok(());
        }
        let message = "the desktop did not give the window the keyboard";
        Err(Error::new(ErrorKind::FocusNotApplied, message))
    }

    /// `seen` is a current snapshot, if there is one at hand.
    pub(super) async fn click(
        &self,
        target: &Target,
        effect: Effect,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<()> {
        self.click_with(Press::default(), target, effect, seen).await
    }

    pub(super) async fn click_with(
        &self,
        press: Press,
        target: &Target,
        effect: Effect,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<()> {
        let (device, element) = (self.input_device().await?, self.locate(target, seen).await?);
        self.press_on(&*device, &element, press).await?;
        // A click on a cell may select its row.
        let tree = element.tree();
        let rows = tree.above(element.id).map(|id| &tree[id]);
        let rows = rows.filter(|it| effect != Effect::Toggled && it.role == Role::Row);
        let changing: Vec<_> = [&target.element].into_iter().chain(rows).collect();
        effect.confirm(self.accessible().await?, &changing).await
    }

    pub(super) async fn press_on(
        &self,
        device: &dyn InputDevice,
        element: &Located<'_>,
        press: Press,
    ) -> Result<()> {
        let mut point = self.reach(element).await?;
        if self.wait_out_double_click(point).await {
            self.accessible().await?.target_at(element.target.index).await?;
            point = self.reach(element).await?;
        }
        self.press_at(device, point, press).await
    }

    pub(super) async fn press_at(
        &self,
        device: &dyn InputDevice,
        point: Point,
        press: Press,
    ) -> Result<()> {
        let clicked = device.click(point, press).await;
        *lock(&self.desktop.last_press) = Some((point, Instant::now()));
        clicked
    }

    /// Gives the element's tooltip.
    pub(super) async fn hover(
        &self,
        target: &Target,
        seen: Option<Arc<Snapshot>>,
    ) -> Result<Option<String>> {
        let (device, element) = (self.input_device().await?, self.locate(target, seen).await?);
        self.hover_at(&*device, self.reach(&element).await?).await?;
        // A wrapper's tooltip shows over what it holds.
        let (app, tree) = (&self.accessible().await?.app, element.tree());
        let wrappers = tree.above(element.id).take_while(|&it| tree[it].children.len() == 1);
        for id in [element.id].into_iter().chain(wrappers) {
            if let Some(text) = app.description(&tree[id].node).await? {
                return Ok(Some(clip(&text, MAX_TOOLTIP_CHARS)));
            }
        }
        Ok(None)
    }

    pub(super) async fn hover_at(&self, device: &dyn InputDevice, point: Point) -> Result<()> {
        *lock(&self.desktop.last_hover) = Some(Instant::now());
        device.hover(point).await
    }

    /// Waits if a press here would join the last one, and says whether it did.
    pub(super) async fn wait_out_double_click(&self, point: Point) -> bool {
        let Some((last, at)) = *lock(&self.desktop.last_press) else { return false };
        let distance = last.x.abs_diff(point.x).max(last.y.abs_diff(point.y));
        let would_join = distance <= DOUBLE_CLICK_DISTANCE && at.elapsed() < DOUBLE_CLICK_TIME;
        if would_join {
            sleep_until(at + DOUBLE_CLICK_TIME).await;
        }
        would_join
    }

    pub(crate) async fn send_keys(
        &self,
        text: Option<(&str, Vec<Chord>)>,
        key: Option<Chord>,
        confirm: bool,
    ) -> Result<()> {
        self.settle_before_input(false).await?;
        let device = self.input_device().await?;
        if text.is_some()
            && let Ok(window) = self.accessible().await
        {
            window.check_takes_text().await?;
        }
        if !confirm {
            return self
                .type_keys(&*device, text.into_iter().flat_map(|it| it.1).chain(key).collect())
                .await;
        }
        if let Some((text, keys)) = text {
            let unconfirmed = |why: &str| unconfirmed_text(why, key);
            let window = self.accessible_if_any().await?;
            let before = match window {
                Some(window) => Some(ShownText::of(window).await?),
                None => None,
            };
            self.type_keys(&*device, keys).await?;
            let (window, before) =
                window.zip(before).ok_or_else(|| unconfirmed("this window cannot be read"))?;
            let arrived = || async { Ok(ShownText::of(window).await?.gained(text, &before)) };
            match Deadline::after(SHOW_TIMEOUT).until(arrived).await {
                Ok(true) => {}
                Ok(false) => return Err(unconfirmed("the window does not show it")),
                Err(error) => return Err(unconfirmed(error.message())),
            }
        }
        match key {
            Some(key) => device.press(vec![key]).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn drag(&self, ends: DragEnds, steps: u32, hold: Duration) -> Result<()> {
        self.settle_before_input(matches!(ends, DragEnds::Elements(..))).await?;
        let device = self.input_device().await?;
        let (from, to) = match ends {
            DragEnds::Points(from, to) => {
                self.wait_out_double_click(from).await;
                (from, to)
            }
            DragEnds::Elements(from, to) => {
                let window = self.accessible().await?;
                let (from, to) = (window.target_at(from).await?, window.target_at(to).await?);
                let snapshot = window.current_snapshot().await?;
                let from = self.locate(&from, Some(snapshot.clone())).await?;
                let to = self.locate(&to, Some(snapshot)).await?;
                self.wait_out_double_click(self.reach(&from).await?).await;
                // Bringing the second into view may have moved the first.
                let end = self.reach(&to).await?;
                (self.reach_in_place(&from).await?, end)
            }
            _ => return Err(internal_error()),
        };
        if !self.is_uncovered(from, true).await? {
            return Err(covered_by_window(
                "the point is outside the window, or something else lies over it",
            ));
        }
        let windows = self.desktop.windows().await?;
        match self.desktop.platform.windows.window_at(to).await?.and_then(|hwnd| windows.get(hwnd))
        {
            Some(window) => self.desktop.rules.check_may_act(window)?,
            None if self.is_uncovered(to, true).await? => {}
            None => {
                return Err(covered_by_window(
                    "the end of the drag is in no window that may be acted on",
                ));
            }
        }
        *lock(&self.desktop.last_press) = Some((from, Instant::now()));
        device.drag(from, to, steps, hold).await
    }

    pub(super) async fn check_in_front(&self) -> Result<()> {
        if self.desktop.platform.windows.has_keyboard(self.window.hwnd).await? {
            return Ok(());
        }
        let message = "this needs real input, and the window is not in front";
        Err(Error::new(ErrorKind::NotInForeground, message))
    }

    pub(super) async fn input_device(&self) -> Result<Box<dyn InputDevice>> {
        let Platform { input, windows, .. } = &self.desktop.platform;
        if let Err(behind) = self.check_in_front().await {
            // What is in front may be the dialog that an earlier action raised.
            return Err(input.name().await.err().filter(Error::is_denied).unwrap_or(behind));
        }
        let device = input.acquire(&self.permit, self.window.hwnd).await?;
        if device.is_new() {
            // A consent dialog gives the keyboard back as it closes.
            Deadline::after(FOCUS_TIMEOUT).until(|| windows.has_keyboard(self.window.hwnd)).await?;
        }
        if device.is_new()
            && let Some(window) = self.accessible_if_any().await?
        {
            // One turn of its loop to ask for the new devices, and one to be given them.
            window.app.ping().await?;
            window.app.ping().await?;
        }
        // Another action may have had the devices meanwhile.
        self.check_in_front().await.map(|()| device)
    }
}

/// The error for text that was typed and not seen, so that `key` was held back.
pub(crate) fn unconfirmed_text(why: &str, key: Option<Chord>) -> Error {
    let held_back = if key.is_some() { ", and the key was not pressed" } else { "" };
    Error::new(ErrorKind::WriteNotVerified, format!("the text was typed, but {why}{held_back}")).with_next_action(
        "Do not type it again. If it is there, send the key alone. Where text never shows, pass \
         `confirm: false` next time.",
    )
}
