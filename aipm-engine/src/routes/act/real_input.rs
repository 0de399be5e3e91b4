//! Actions with the real keyboard and pointer, which go wherever the focus or the pointer is.
//! So each first makes sure of where that is, and afterwards of what arrived.

use std::time::Duration;

use aipm_client::api::DragEnds;
use aipm_client::{Error, ErrorKind, Point, Result};

use super::stage::Stage;
use crate::desktop::{Chord, Hands, Surface, Target};
use crate::gate;
use crate::prose::Keep;
use crate::sync::holds_within;
use crate::ui::Presence;

const TIME_TO_SHOW: Duration = Duration::from_secs(3);
const MOST_TYPED: usize = 4000;

impl Stage {
    pub(super) async fn click(&self, target: &Target) -> Result<()> {
        let hands = self.hands().await?;
        hands.click(self.reachable_middle(target).await?).await
    }

    /// Replaces a field's text as a person would.
    pub(super) async fn retype(&self, target: &Target, text: &str) -> Result<()> {
        if !target.element.role.holds_text() {
            return Err(Error::new(ErrorKind::CannotSetValue, "the element is not a field")
                .with_next_action("Call ui_find with role Edit to see the fields."));
        }
        let keys = Chord::typing(text, true)?;
        let leaves_field = text.contains('\t') || text.contains('\n') && !target.is_multiline();
        if leaves_field || keys.len() > MOST_TYPED {
            let message = "this field takes text only as real typing, in which a tab or a line break would leave it, \
                           and at most 4,000 characters";
            return Err(Error::new(ErrorKind::InvalidParams, message)
                .with_next_action("Send text without them, or less of it."));
        }
        let (surface, hands) = (self.surface().await?, self.hands().await?);
        hands.click(self.reachable_middle(target).await?).await?;
        let has_focus =
            || async { Ok(surface.refresh(target).await?.is_some_and(|it| it.states.focused)) };
        if !holds_within(TIME_TO_SHOW, has_focus).await? {
            return Err(Error::new(
                ErrorKind::TargetCovered,
                "the field did not take the keyboard when clicked, so nothing was typed",
            )
            .with_next_action("Something in the window may lie over it: look with get_ui_tree."));
        }
        let replacement = if keys.is_empty() { vec![Chord::BACKSPACE] } else { keys };
        hands.press([vec![Chord::SELECT_ALL], replacement].concat()).await?;
        match holds_within(TIME_TO_SHOW, || surface.holds(target, text)).await? {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::WriteNotVerified,
                "the text was typed, but the field now holds something else",
            )),
        }
    }

    pub(super) async fn send_keys(
        &self,
        text: Option<(&str, Vec<Chord>)>,
        key: Option<Chord>,
    ) -> Result<()> {
        let hands = self.hands().await?;
        if let Some((text, keys)) = text {
            let unconfirmed = |why: &str| {
                let held_back = if key.is_some() { ", and the key was not pressed" } else { "" };
                Error::new(
                    ErrorKind::WriteNotVerified,
                    format!("the text was typed, but {why}{held_back}"),
                )
                .with_next_action("Do not type it again. If it is there, send the key alone.")
            };
            let surface = self.surface_if_any().await?;
            let before = match surface {
                Some(surface) => Some(Shown::on(surface).await?),
                None => None,
            };
            hands.press(keys).await?;
            let (surface, before) =
                surface.zip(before).ok_or_else(|| unconfirmed("this window cannot be read"))?;
            let arrived = || async { Ok(Shown::on(surface).await?.gained(text, &before)) };
            match holds_within(TIME_TO_SHOW, arrived).await {
                Ok(true) => {}
                Ok(false) => return Err(unconfirmed("the window does not show it")),
                Err(error) => return Err(unconfirmed(error.message())),
            }
        }
        match key {
            Some(key) => hands.press(vec![key]).await,
            None => Ok(()),
        }
    }

    pub(super) async fn drag(&self, ends: DragEnds, steps: u32, hold: Duration) -> Result<()> {
        let hands = self.hands().await?;
        let (from, to) = match ends {
            DragEnds::Points(from, to) => (from, to),
            DragEnds::Elements(from, to) => {
                let surface = self.surface().await?;
                let (from, to) = (surface.target_at(from).await?, surface.target_at(to).await?);
                (self.middle(&from).await?, self.middle(&to).await?)
            }
            _ => return Err(crate::sync::bug()),
        };
        self.check_uncovered(from).await?;
        let windows = self.call.windows().await?;
        match self.call.desktop.window_at(to).await?.and_then(|hwnd| windows.get(hwnd)) {
            Some(window) => gate::check_owner(&self.call, window)?,
            None => {
                return Err(covered("the end of the drag is in no window that may be acted on"));
            }
        }
        hands.drag(from, to, steps, hold).await
    }

    async fn hands(&self) -> Result<Hands> {
        let check_front =
            async || match self.call.desktop.has_keyboard(self.permit.window().hwnd).await? {
                true => Ok(()),
                false => Err(Error::new(
                    ErrorKind::NotInForeground,
                    "this needs real input, and the window is not in front",
                )),
            };
        check_front().await?;
        let hands = self.call.desktop.hands(&self.permit).await?;
        if hands.are_new
            && let Some(surface) = self.surface_if_any().await?
        {
            // One turn of its loop to ask for the new devices, and one to be given them.
            surface.ping().await?;
            surface.ping().await?;
        }
        // Another action may have had the devices meanwhile.
        check_front().await.map(|()| hands)
    }

    async fn reachable_middle(&self, target: &Target) -> Result<Point> {
        let surface = self.surface().await?;
        if target.element.presence == Presence::Offscreen {
            surface.reveal(&self.permit, target).await?;
        }
        let point = self.middle(&surface.target_at(target.index).await?).await?;
        self.check_uncovered(point).await.map(|()| point)
    }

    async fn middle(&self, target: &Target) -> Result<Point> {
        let rect = self
            .surface()
            .await?
            .rect(target)
            .await?
            .filter(|_| target.element.presence == Presence::Shown);
        rect.map(|rect| rect.center()).ok_or_else(|| {
            Error::new(
                ErrorKind::TargetCovered,
                format!("element {} is not on the screen", target.index),
            )
            .with_next_action("Open or scroll to it first.")
        })
    }

    async fn check_uncovered(&self, point: Point) -> Result<()> {
        match self.call.desktop.window_at(point).await? == Some(self.permit.window().hwnd) {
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

/// What a window shows of typing.
struct Shown {
    /// Without white space, since terminals and editors wrap lines.
    text: String,
    password_length: Option<usize>,
}

impl Shown {
    async fn on(surface: &Surface) -> Result<Self> {
        let snapshot = surface.snapshot().await?;
        let (text, focused) =
            tokio::try_join!(surface.text(&snapshot, Keep::End), surface.focused_field(&snapshot))?;
        let (in_focus, password_length) = focused;
        Ok(Self { text: squeeze(&(text.lines.concat() + &in_focus)), password_length })
    }

    fn gained(&self, typed: &str, before: &Self) -> bool {
        if let (Some(now), Some(then)) = (self.password_length, before.password_length) {
            let length = typed.chars().count();
            return now == then + length || now == length && now != then;
        }
        let mut pieces =
            typed.split(['\n', '\t']).map(squeeze).filter(|piece| !piece.is_empty()).peekable();
        let count = |shown: &Self, piece: &str| shown.text.matches(piece).count();
        pieces.peek().is_some() && pieces.all(|piece| count(self, &piece) > count(before, &piece))
    }
}

fn squeeze(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}
