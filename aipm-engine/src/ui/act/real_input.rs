//! Actions with the real keyboard and pointer, which go wherever the focus or the pointer is.
//! So each first makes sure of where that is, and afterwards of what arrived.

use std::time::Duration;

use aipm_client::api::DragEnds;
use aipm_client::{Error, ErrorKind, Point, Result};

use super::by_element::SHORT_APPLY_TIMEOUT;
use super::context::ActionContext;
use super::typed::{ShownText, field_holds};
use crate::platform::{Chord, InputDevice, Presence};
use crate::ui::window::Target;
use crate::util::sync::{internal_error, poll_until};

const SHOW_TIMEOUT: Duration = Duration::from_secs(3);
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_TYPED: usize = 4000;

impl ActionContext {
    pub(crate) async fn focus(&self) -> Result<()> {
        let (windows, hwnd) = (&self.desktop.platform.windows, self.window.hwnd);
        windows.activate(&self.permit, hwnd).await?;
        if poll_until(FOCUS_TIMEOUT, || windows.has_keyboard(hwnd)).await? {
            return Ok(());
        }
        let message = "the desktop did not give the window the keyboard";
        Err(Error::new(ErrorKind::FocusNotApplied, message))
    }

    pub(super) async fn click(&self, target: &Target) -> Result<()> {
        let device = self.input_device().await?;
        device.click(self.reachable_middle(target).await?).await
    }

    /// Replaces a field's text as a person would.
    pub(super) async fn retype(&self, target: &Target, text: &str) -> Result<()> {
        if !target.element.role.holds_text() {
            return Err(Error::new(ErrorKind::CannotSetValue, "the element is not a field")
                .with_next_action("Call ui_find with role Edit to see the fields."));
        }
        let keys = Chord::typing(text, true)?;
        let leaves_field =
            text.contains('\t') || text.contains('\n') && !target.element.traits.multiline;
        if leaves_field || keys.len() > MAX_TYPED {
            let message = "this field takes text only as real typing, in which a tab or a line \
                           break would leave it, and at most 4,000 characters";
            return Err(Error::new(ErrorKind::InvalidParams, message)
                .with_next_action("Send text without them, or less of it."));
        }
        let (window, device) = (self.accessible().await?, self.input_device().await?);
        device.click(self.reachable_middle(target).await?).await?;
        let has_focus =
            || async { Ok(window.is_now(target, |it| it.states.focused).await? == Some(true)) };
        if !poll_until(SHOW_TIMEOUT, has_focus).await? {
            return Err(Error::new(
                ErrorKind::TargetCovered,
                "the field did not take the keyboard when clicked, so nothing was typed",
            )
            .with_next_action("Something in the window may lie over it: look with get_ui_tree."));
        }
        let replacement = if keys.is_empty() { vec![Chord::BACKSPACE] } else { keys };
        device.press([vec![Chord::SELECT_ALL], replacement].concat()).await?;
        match poll_until(SHOW_TIMEOUT, || field_holds(window, target, text)).await? {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::WriteNotVerified,
                "the text was typed, but the field now holds something else",
            )),
        }
    }

    pub(crate) async fn send_keys(
        &self,
        text: Option<(&str, Vec<Chord>)>,
        key: Option<Chord>,
    ) -> Result<()> {
        let device = self.input_device().await?;
        if let Some((text, keys)) = text {
            let unconfirmed = |why: &str| {
                let held_back = if key.is_some() { ", and the key was not pressed" } else { "" };
                Error::new(
                    ErrorKind::WriteNotVerified,
                    format!("the text was typed, but {why}{held_back}"),
                )
                .with_next_action("Do not type it again. If it is there, send the key alone.")
            };
            let window = self.accessible_if_any().await?;
            let before = match window {
                Some(window) => Some(ShownText::of(window).await?),
                None => None,
            };
            device.press(keys).await?;
            let (window, before) =
                window.zip(before).ok_or_else(|| unconfirmed("this window cannot be read"))?;
            let arrived = || async { Ok(ShownText::of(window).await?.gained(text, &before)) };
            match poll_until(SHOW_TIMEOUT, arrived).await {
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
        let device = self.input_device().await?;
        let (from, to) = match ends {
            DragEnds::Points(from, to) => (from, to),
            DragEnds::Elements(from, to) => {
                let window = self.accessible().await?;
                let (from, to) = (window.target_at(from).await?, window.target_at(to).await?);
                (self.middle(&from).await?, self.middle(&to).await?)
            }
            _ => return Err(internal_error()),
        };
        self.check_uncovered(from).await?;
        let windows = self.desktop.windows().await?;
        match self.desktop.platform.windows.window_at(to).await?.and_then(|hwnd| windows.get(hwnd))
        {
            Some(window) => self.desktop.rules.check_may_act(window)?,
            None => {
                return Err(covered("the end of the drag is in no window that may be acted on"));
            }
        }
        device.drag(from, to, steps, hold).await
    }

    async fn input_device(&self) -> Result<Box<dyn InputDevice>> {
        let check_front =
            async || match self.desktop.platform.windows.has_keyboard(self.window.hwnd).await? {
                true => Ok(()),
                false => Err(Error::new(
                    ErrorKind::NotInForeground,
                    "this needs real input, and the window is not in front",
                )),
            };
        check_front().await?;
        let device = self.desktop.platform.input.acquire(&self.permit, self.window.hwnd).await?;
        if device.is_new()
            && let Some(window) = self.accessible_if_any().await?
        {
            // One turn of its loop to ask for the new devices, and one to be given them.
            window.app.ping().await?;
            window.app.ping().await?;
        }
        // Another action may have had the devices meanwhile.
        check_front().await.map(|()| device)
    }

    async fn reachable_middle(&self, target: &Target) -> Result<Point> {
        let window = self.accessible().await?;
        if target.element.presence == Presence::Offscreen {
            window.app.scroll_into_view(&self.permit, &target.element.node).await?;
            let is_shown = || async {
                Ok(window.is_now(target, |it| it.presence == Presence::Shown).await? != Some(false))
            };
            poll_until(SHORT_APPLY_TIMEOUT, is_shown).await?;
        }
        let point = self.middle(&window.target_at(target.index).await?).await?;
        self.check_uncovered(point).await.map(|()| point)
    }

    async fn middle(&self, target: &Target) -> Result<Point> {
        let rect = self.accessible().await?.rects(&[&target.element]).await?.pop().flatten();
        let rect = rect.filter(|_| target.element.presence == Presence::Shown);
        rect.map(|rect| rect.center()).ok_or_else(|| {
            Error::new(
                ErrorKind::TargetCovered,
                format!("element {} is not on the screen", target.index),
            )
            .with_next_action("Open or scroll to it first.")
        })
    }

    async fn check_uncovered(&self, point: Point) -> Result<()> {
        match self.desktop.platform.windows.window_at(point).await? == Some(self.window.hwnd) {
            true => Ok(()),
            false => {
                Err(covered("the point is outside the window, or something else lies over it"))
            }
        }
    }
}

fn covered(message: &str) -> Error {
    Error::new(ErrorKind::TargetCovered, message)
        .with_next_action("See with list_windows what is there.")
}
