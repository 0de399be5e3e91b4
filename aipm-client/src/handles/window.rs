//! A handle on one window.

use std::time::Duration;

use super::window_search;
use crate::api::{Focus, ManageWindow, Managed, SendKeys, Waited, WindowAction, WindowInfo};
use crate::deadline::{Deadline, may_pass};
use crate::readiness::MAX_PAUSE;
use crate::streams::{lines, subscribe};
use crate::{
    Client, Error, ErrorKind, Hwnd, Rect, Remedy, Request, Result, Subscription, Until, Window,
};

/// One window, or one terminal of `aipm run` or tmux. It stays with that when the title changes.
///
/// [`Client::window`] makes it. It has what most programs need, and a reference to it names the
/// window in every other call, as in `aipm.tree(&window)`.
///
/// # Example
///
/// ```no_run
/// # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
/// use aipm_client::{Role, Window};
///
/// let form = aipm.window(Window::titled("Sign up")).await?;
/// form.element(Role::Edit, "Name").fill("Zoë").await?;
/// form.element(Role::Button, "Submit").click().await?;
/// form.wait_for_text("Thank you").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct WindowHandle {
    pub(super) client: Client,
    /// As it was when it was found.
    found: WindowInfo,
}

impl Client {
    /// A handle on a window, once that is there.
    ///
    /// A whole title wins over a part of one. A command under `aipm run` and a tmux pane are found
    /// by their own titles too.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WindowNotFound`] when none has come within the
    /// [timeout](Self::with_timeout), and [`ErrorKind::Ambiguous`] when several fit.
    pub async fn window(&self, window: impl Into<Window>) -> Result<WindowHandle> {
        let wanted = window.into();
        if matches!(&wanted, Window::Titled(text) if text.trim().is_empty()) {
            return Err(Error::new(ErrorKind::InvalidParams, "the title is blank")
                .with_next_action("For a window without a title, pass its `hwnd`."));
        }
        let deadline = Deadline::after(self.timeout);
        loop {
            let error = match window_search::find(self, &wanted).await {
                Ok(found) => return Ok(WindowHandle { client: self.clone(), found }),
                Err(error) => error,
            };
            let may_come = matches!(error.kind(), ErrorKind::WindowNotFound | ErrorKind::NoDesktop);
            if !((may_come || may_pass(&error)) && deadline.pause(MAX_PAUSE).await) {
                return Err(error);
            }
        }
    }
}

impl WindowHandle {
    /// Its id.
    pub fn hwnd(&self) -> Hwnd {
        self.found.hwnd
    }

    /// The same window, on which waits and locators give up after this long. See
    /// [`Client::with_timeout`].
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { client: self.client.with_timeout(timeout), found: self.found.clone() }
    }

    /// Its title, place and state as they are now.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WindowNotFound`] once it has closed, as from every other method.
    pub async fn info(&self) -> Result<WindowInfo> {
        let now = window_search::find(&self.client, &self.into()).await?;
        self.found.check_same_owner(&now).map(|()| now)
    }

    /// The text in it, in reading order. Of a terminal, that is its screen.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::LimitReached`] rather than a part of the text. [`Client::read_window`] gives
    /// parts.
    pub async fn text(&self) -> Result<String> {
        let read = self.client.read_window(self).max_chars(lines::MAX_CHARS).await?;
        self.check_same().await?;
        if read.truncated {
            return Err(Error::new(ErrorKind::LimitReached, "not all of the text could be read")
                .with_remedy(Remedy::ReadWindow, "Read a part of it."));
        }
        Ok(read.text)
    }

    /// Waits until a line contains `text`, in any letter case, and returns that line.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WaitTimedOut`] after the [timeout](Self::with_timeout).
    pub async fn wait_for_text(&self, text: impl Into<String>) -> Result<String> {
        let text = text.into();
        self.check_same().await?;
        let problem = format!("no line contains {text:?}");
        Ok(self.wait(Until::text_contains(self, text), &problem).await?.line.unwrap_or_default())
    }

    /// Waits until it has closed. A command under `aipm run` closes when it ends.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WaitTimedOut`] after the [timeout](Self::with_timeout).
    pub async fn wait_closed(&self) -> Result<()> {
        match self.check_same().await {
            Err(error) if error.is_not_found() => return Ok(()),
            checked => checked?,
        }
        self.wait(Until::window_closed(self), "the window is still open").await.map(drop)
    }

    /// The lines of a terminal: first those that it has, up to 200,000 characters, and then each
    /// new one. The stream ends when the terminal closes, or its command under `aipm run` ends.
    ///
    /// A line comes once the next has begun, or nothing has changed for a tenth of a second. One
    /// that is then rewritten, as a progress bar is, comes again. Lines that may have passed
    /// unseen are a [gap](crate::Received::Gap). That is common where only the screen can be read,
    /// and rare under `aipm run`, tmux, kitty and Konsole.
    ///
    /// A window that shows several panes is refused as [ambiguous](ErrorKind::Ambiguous).
    ///
    /// # Example
    ///
    /// ```no_run
    /// # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
    /// let mut lines = aipm.window(aipm_client::Window::titled("render")).await?.follow();
    /// while let Some(line) = lines.try_next().await? {
    ///     println!("{line}");
    /// }
    /// # Ok(()) }
    /// ```
    pub fn follow(&self) -> Subscription<String> {
        subscribe(
            lines::Follower::new(self.client.clone(), self.found.clone()),
            self.client.timeout,
        )
    }

    /// Like [`follow`](Self::follow), without the lines that are there when this returns.
    ///
    /// # Errors
    ///
    /// When the window cannot be read.
    pub async fn follow_from_now(&self) -> Result<Subscription<String>> {
        let follower = lines::Follower::new(self.client.clone(), self.found.clone());
        Ok(subscribe(follower.skip_what_is_there().await?, self.client.timeout))
    }

    /// Brings it to the front, and confirms that it has the keyboard.
    ///
    /// # Errors
    ///
    /// A [denial](Error::is_denied), as from every action, or [`ErrorKind::FocusNotApplied`].
    pub async fn focus(&self) -> Result<()> {
        self.send(Focus::new(self)).await.map(drop)
    }

    /// Types into whatever has its keyboard, and reads the text back.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotInForeground`] if it has to share the keyboard, and the person does not pause.
    pub async fn type_text(&self, text: impl Into<String>) -> Result<()> {
        self.send(SendKeys::new(self).text(text)).await.map(drop)
    }

    /// Presses a key, such as `enter` or `ctrl+s`.
    ///
    /// # Errors
    ///
    /// As [`type_text`](Self::type_text).
    pub async fn press(&self, key: impl Into<String>) -> Result<()> {
        self.send(SendKeys::new(self).key(key)).await.map(drop)
    }

    /// Asks its app to close it. [`Managed::closed`] is false while the app asks a question.
    ///
    /// # Errors
    ///
    /// A [denial](Error::is_denied).
    pub async fn close(&self) -> Result<Managed> {
        self.send(ManageWindow::new(self, WindowAction::Close)).await
    }
}

/// Its size and place. Each fails with [`ErrorKind::WindowChangeNotApplied`] when the desktop does
/// not do it.
#[expect(clippy::missing_errors_doc, reason = "all share the one above")]
impl WindowHandle {
    /// Minimizes it.
    pub async fn minimize(&self) -> Result<()> {
        self.send(ManageWindow::new(self, WindowAction::Minimize)).await.map(drop)
    }

    /// Maximizes it.
    pub async fn maximize(&self) -> Result<()> {
        self.send(ManageWindow::new(self, WindowAction::Maximize)).await.map(drop)
    }

    /// Shows it neither minimized nor maximized.
    pub async fn restore(&self) -> Result<()> {
        self.send(ManageWindow::new(self, WindowAction::Restore)).await.map(drop)
    }

    /// Moves and resizes it.
    pub async fn set_rect(&self, rect: Rect) -> Result<()> {
        let request = ManageWindow::new(self, WindowAction::Move);
        self.send(request.x(rect.x).y(rect.y).w(rect.w).h(rect.h)).await.map(drop)
    }

    pub(super) async fn send<R: Request>(&self, action: R) -> Result<R::Reply> {
        self.check_same().await?;
        self.client.send(action).await
    }

    pub(super) async fn check_same(&self) -> Result<()> {
        self.client.check_owner_of(&self.found).await
    }

    async fn wait(&self, until: Until, problem: &str) -> Result<Waited> {
        let waited = self.client.wait(until.timeout(self.client.timeout)).await?;
        if waited.satisfied {
            return Ok(waited);
        }
        Err(timed_out(self.client.timeout, problem, waited.note.as_deref().unwrap_or_default()))
    }
}

pub(super) fn timed_out(timeout: Duration, problem: &str, notes: &str) -> Error {
    let message = format!("after {timeout:?}, {problem}. {notes}");
    Error::new(ErrorKind::WaitTimedOut, message.trim_end())
        .with_next_action("Look with `WindowHandle::text`, or wait longer with `with_timeout`.")
}

impl From<&WindowHandle> for Window {
    fn from(handle: &WindowHandle) -> Self {
        handle.hwnd().into()
    }
}
