//! The person's focus, pointer and stacking, borrowed for a moment and given back.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Point, Rect, Result};

use crate::platform::{Permit, Platform, Window, WindowChange};
use crate::util::Deadline;

/// For the desktop to give a window the keyboard.
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_RESTACKED: usize = 8;

/// How things were before a window was raised.
#[derive(Debug)]
pub(super) struct Loan {
    permit: Permit,
    pub(super) window: Window,
    /// The window that had the focus.
    pub(super) home: Option<Hwnd>,
    /// The others that lay over it, topmost first.
    covers: Vec<Hwnd>,
    pointer: Option<Point>,
}

impl Loan {
    /// `all` are topmost first.
    pub(super) async fn of(
        platform: &Platform,
        permit: &Permit,
        window: &Window,
        all: &[Window],
    ) -> Self {
        let above = all.iter().take_while(|it| it.hwnd != window.hwnd && !window.is_shell);
        let is_cover = |it: &&Window| {
            it.is_shown() && !it.focused && !it.goes_with(window) && overlap(it.rect, window.rect)
        };
        Self {
            permit: permit.clone(),
            window: window.clone(),
            home: all.iter().find(|it| it.focused && !it.is_shell).map(|it| it.hwnd),
            covers: above.filter(is_cover).map(|it| it.hwnd).take(MAX_RESTACKED).collect(),
            pointer: platform.input.pointer().await.ok().flatten(),
        }
    }

    /// A person who is back at work gets their window at once, and not after the others.
    pub(super) async fn give_back(self, platform: &Platform, is_urgent: bool) -> Result<()> {
        let Self { permit, window, home, covers, pointer } = self;
        let now = platform.windows.list().await?.unwrap_or_default();
        let is_open = |hwnd: &Hwnd| now.iter().any(|it| it.hwnd == *hwnd);
        let chosen = now.iter().find(|it| it.focused && !it.goes_with(&window) && is_urgent);
        let home = match chosen {
            Some(chosen) => Some(chosen.hwnd).filter(|_| !chosen.is_shell),
            None => home.filter(is_open),
        };
        for &cover in covers.iter().rev().filter(|it| !is_urgent && is_open(it)) {
            _ = activate(platform, &permit, cover).await;
        }
        if let Some(home) = home {
            activate(platform, &permit, home).await?;
        }
        if let Some(pointer) = pointer
            && platform.input.pointer().await? != Some(pointer)
        {
            platform
                .input
                .acquire(&permit, home.unwrap_or(window.hwnd))
                .await?
                .hover(pointer)
                .await?;
        }
        let now = platform.windows.list().await?.unwrap_or_default();
        if window.minimized && now.iter().any(|it| it.hwnd == window.hwnd && !it.minimized) {
            _ = platform.windows.change(&permit, window.hwnd, WindowChange::Minimize).await;
        }
        // The focus may follow the pointer.
        match home.filter(|&home| !now.iter().any(|it| it.hwnd == home && it.focused)) {
            Some(home) => activate(platform, &permit, home).await,
            None => Ok(()),
        }
    }
}

/// Raises a window, and waits until it has the person's keyboard.
pub(super) async fn activate(platform: &Platform, permit: &Permit, window: Hwnd) -> Result<()> {
    platform.windows.activate(permit, window).await?;
    if Deadline::after(FOCUS_TIMEOUT).until(|| platform.windows.has_keyboard(window)).await? {
        return Ok(());
    }
    let message = "the desktop did not give the window the keyboard";
    Err(Error::new(ErrorKind::FocusNotApplied, message))
}

fn overlap(a: Option<Rect>, b: Option<Rect>) -> bool {
    let meets = |a: i32, a_length, b: i32, b_length| {
        a < b.saturating_add_unsigned(b_length) && b < a.saturating_add_unsigned(a_length)
    };
    a.zip(b).is_some_and(|(a, b)| meets(a.x, a.w, b.x, b.w) && meets(a.y, a.h, b.y, b.h))
}
