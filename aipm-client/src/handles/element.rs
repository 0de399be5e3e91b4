//! Lazy locators of elements.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use super::query::Query;
use super::window::{WindowHandle, timed_out};
use crate::api::{Act, Direction, Done, Drag, DragEnds, Find, Intent, Node, SendKeys};
use crate::deadline::{Deadline, may_pass};
use crate::extra::check_complete;
use crate::naming::Usage;
use crate::readiness::{Readiness, Search, wait_until_ready};
use crate::streams::lines::MAX_CHARS;
use crate::{Error, ErrorKind, Remedy, Result, Role, State};

const PAGE: u32 = 200;
/// An engine that lacks this extension is not known to tell values and states either.
const TELLS_STATES: &str = "/wait?element_appears";

/// Describes an element of a window. Making one does nothing, and each use looks the element up
/// afresh, so a locator never goes stale.
///
/// **It waits.** A read waits until the element is there, and an action until it is also enabled
/// and not behind a dialog, for up to the [timeout](Self::with_timeout).
///
/// **It never guesses.** A name is the whole name, but for letter case and a trailing `…` or `:`,
/// so `"Save"` is neither "Save as" nor "Don't Save". When several elements match, it fails with
/// [`ErrorKind::Ambiguous`] and does nothing. In a window that cannot be searched whole, only the
/// searched part counts, and no match there is [`ErrorKind::LimitReached`]. A menu item or a row of
/// a tree may be named by its whole path, such as `"Edit > Copy"`.
///
/// An element without a name goes by its tooltip or placeholder. One that is scrolled out of view
/// counts. One on another tab or in a closed menu does not, except as a [`Role::MenuItem`].
///
/// # Errors
///
/// Besides `Ambiguous`, its methods fail with [`ErrorKind::ElementNotFound`] when the time is up,
/// and with [`ErrorKind::WindowNotFound`] once the window has closed. An action also fails with
/// [`ErrorKind::ElementDisabled`], with a [denial](Error::is_denied), or when its effect is not
/// seen.
///
/// # Example
///
/// ```no_run
/// # async fn run(basket: aipm_client::WindowHandle) -> aipm_client::Result<()> {
/// use aipm_client::Role;
///
/// basket.element(Role::Button, "Remove").within("Socks").click().await?;
/// basket.by_role(Role::Spinner).nth(0).fill("3").await?;
/// basket.by_role(Role::ProgressBar).wait_gone().await?;
/// assert!(basket.element(Role::CheckBox, "Gift wrap").is_checked().await?);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use = "a locator does nothing until it is used"]
pub struct ElementLocator {
    window: WindowHandle,
    query: Query,
}

/// What one look at the window gave.
struct Look {
    found: Vec<Node>,
    matches: Vec<Node>,
    /// Whether all of the window was searched.
    is_complete: bool,
    notes: String,
}

/// Why a wait is not over, with the error to give if the time is up.
type NotYet = (Readiness, Error);

/// What a look has shown.
enum Verdict<T> {
    Found(T),
    Wait(NotYet),
    Fail(Error),
}

/// Looks until `judge` is content.
struct Looking<'a, J> {
    locator: &'a ElementLocator,
    values: Values,
    judge: J,
}

impl WindowHandle {
    /// The element with this role and this name.
    pub fn element(&self, role: Role, name: impl Into<String>) -> ElementLocator {
        self.locator(Query { role: Some(role), name: Some(name.into()), ..Query::default() })
    }

    /// The element with this role, whatever its name.
    pub fn by_role(&self, role: Role) -> ElementLocator {
        self.locator(Query { role: Some(role), ..Query::default() })
    }

    /// The element with this name, whatever its role. A control wins over its label.
    pub fn by_name(&self, name: impl Into<String>) -> ElementLocator {
        self.locator(Query { name: Some(name.into()), ..Query::default() })
    }

    fn locator(&self, query: Query) -> ElementLocator {
        ElementLocator { window: self.clone(), query }
    }
}

impl ElementLocator {
    /// In place of a whole name: one whose name contains this. An action needs whole words, and a
    /// button, a link or a menu item must begin with them. See [`naming`](crate::naming).
    pub fn containing(&self, text: impl Into<String>) -> Self {
        self.window.locator(Query {
            name: Some(text.into()),
            is_partial: true,
            ..self.query.clone()
        })
    }

    /// Only in the row, group or dialog that has this text. *Extension.*
    pub fn within(&self, text: impl Into<String>) -> Self {
        self.window.locator(Query { within: Some(text.into()), ..self.query.clone() })
    }

    /// Of several matches, this one in reading order, counted from 0. *Extension.*
    pub fn nth(&self, position: usize) -> Self {
        self.window.locator(Query { nth: Some(position), ..self.query.clone() })
    }

    /// Gives up after this long, in place of its window's
    /// [timeout](crate::Client::with_timeout). With zero it looks once.
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        self.window.with_timeout(timeout).locator(self.query.clone())
    }
}

/// Reading and waiting.
#[expect(clippy::missing_errors_doc, reason = "the type lists the errors that all share")]
impl ElementLocator {
    /// Waits until the element is there, and returns it as it is then.
    pub async fn wait(&self) -> Result<Node> {
        self.one(Values::Cut, Usage::Read, |_| None).await
    }

    /// Waits until the element is in this state.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WaitTimedOut`] when it is there, but the state does not come.
    pub async fn wait_for(&self, state: State) -> Result<Node> {
        self.check_tells_states().await?;
        let obstacle =
            |node: &Node| (!node.is(state)).then(|| self.unlike(&format!("is not {state}"), ""));
        self.one(Values::Cut, Usage::Read, obstacle).await
    }

    /// Waits until the element's [value](Self::value) is exactly this.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WaitTimedOut`] says what it holds instead.
    pub async fn wait_for_value(&self, value: impl Into<String>) -> Result<()> {
        let wanted = value.into();
        self.check_tells_states().await?;
        let differs = |node: &Node| {
            let value = self.value_of(node).ok().filter(|value| *value != wanted)?;
            Some(self.unlike(&format!("holds {value:?}, not {wanted:?}"), ""))
        };
        self.value_of(&self.one(Values::Whole, Usage::Read, differs).await?).map(drop)
    }

    /// Waits until no element matches, or the window has closed. That may be at once, so
    /// [`wait`](Self::wait) first for an element that has yet to come.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WaitTimedOut`] while one is there, or might be in a part that cannot be read.
    pub async fn wait_gone(&self) -> Result<()> {
        let judge = |look: Look| match look.matches.iter().all(|it| it.is(State::Closed)) {
            true if look.is_complete => Verdict::Found(()),
            true => Verdict::Wait(self.unlike("may be there", &look.notes)),
            false => Verdict::Wait(self.unlike("is still there", "")),
        };
        match self.poll(Values::Cut, judge).await {
            Err(error) if error.is_window_gone() => Ok(()),
            outcome => outcome,
        }
    }

    /// All that a field holds, the option that a list shows, or the number of a slider.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] for a password, and for an element that holds no value. What a
    /// label says is its name, which [`wait`](Self::wait) gives.
    pub async fn value(&self) -> Result<String> {
        self.check_tells_states().await?;
        self.value_of(&self.one(Values::Whole, Usage::Read, |_| None).await?)
    }

    /// Whether its mark is on.
    pub async fn is_checked(&self) -> Result<bool> {
        self.is(State::Checked).await
    }

    /// Whether it is in this state.
    pub async fn is(&self, state: State) -> Result<bool> {
        self.check_tells_states().await?;
        Ok(self.wait().await?.is(state))
    }

    /// Every element that matches now. It does not wait for one. Labels, and elements behind a
    /// dialog or in a closed menu, are left out when anything else matches.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::LimitReached`] when not all of the window could be searched.
    pub async fn all(&self) -> Result<Vec<Node>> {
        let judge = |look: Look| match look.is_complete {
            true => Verdict::Found(look.matches),
            false => Verdict::Wait(self.incomplete(&look)),
        };
        self.poll(Values::Cut, judge).await
    }
}

/// Declares the actions that are an intent without options.
macro_rules! plain_actions {
    ($($(#[$doc:meta])* fn $name:ident => $intent:ident;)*) => {$(
        $(#[$doc])*
        pub async fn $name(&self) -> Result<Done> {
            self.act(Intent::$intent, |act| act).await
        }
    )*};
}

/// Acting. Where it can, an action goes through accessibility, and works behind other windows.
/// Otherwise it takes real input, for which the window needs the [focus](WindowHandle::focus).
#[expect(clippy::missing_errors_doc, reason = "the type lists the errors that all share")]
impl ElementLocator {
    plain_actions! {
        /// Clicks it. To hold keys meanwhile, give [`act`](Self::act) the option `modifiers`.
        fn click => Click;
        /// Clicks it twice.
        fn double_click => DoubleClick;
        /// Opens its context menu.
        fn right_click => RightClick;
        /// Rests the pointer on it. [`Done::tooltip`] is what that shows.
        fn hover => Hover;
        /// Puts its mark on, unless it is on.
        fn check => Check;
        /// Takes its mark off, unless it is off.
        fn uncheck => Uncheck;
        /// Opens it, unless it is open.
        fn expand => Expand;
        /// Closes it, unless it is closed.
        fn collapse => Collapse;
        /// Gives it the keyboard.
        fn focus => Focus;
        /// Scrolls until it is in view.
        fn scroll_into_view => Scroll;
    }

    /// Replaces its text, and reads that back. A slider takes a number, and a date ISO 8601.
    pub async fn fill(&self, text: impl Into<String>) -> Result<Done> {
        let text = text.into();
        self.act(Intent::Type, |act| act.text(text)).await
    }

    /// Enters a [secret](crate::api::Act#structfield.secret) from the person's keyring.
    pub async fn fill_secret(&self, name: impl Into<String>) -> Result<Done> {
        let name = name.into();
        self.act(Intent::Type, |act| act.secret(name)).await
    }

    /// Picks one of its options, and reads that back.
    pub async fn select(&self, option: impl Into<String>) -> Result<Done> {
        let option = option.into();
        self.act(Intent::Select, |act| act.option(option)).await
    }

    /// Gives it the [focus](Self::focus), and presses a key such as `enter` or `ctrl+a`.
    pub async fn press(&self, key: impl Into<String>) -> Result<Done> {
        let keys = SendKeys::new(&self.window).key(key);
        self.focus().await?;
        self.window.client.send(keys).await
    }

    /// Scrolls it, or what holds it. [`Done::more`] says whether it can go further.
    pub async fn scroll(&self, direction: Direction) -> Result<Done> {
        self.act(Intent::Scroll, |act| act.direction(direction)).await
    }

    /// Drags it onto another element of its window.
    pub async fn drag_to(&self, target: &Self) -> Result<Done> {
        if target.window.hwnd() != self.window.hwnd() {
            return Err(Error::new(ErrorKind::InvalidParams, "the target is in another window")
                .with_remedy(Remedy::Drag, "Drag between two points."));
        }
        let is_free = |node: &Node| self.obstacle(node);
        let from = self.one(Values::Cut, Usage::Reach, is_free).await?;
        let to = target.one(Values::Cut, Usage::Reach, |_| None).await?;
        let ends = DragEnds::Elements(from.element_index, to.element_index);
        self.window.client.send(Drag::new(&self.window, ends)).await
    }

    /// Any action, with any options of [`Act`].
    ///
    /// # Example
    ///
    /// ```no_run
    /// # async fn run(search: aipm_client::ElementLocator) -> aipm_client::Result<()> {
    /// use aipm_client::api::Intent;
    ///
    /// let done = search.act(Intent::Type, |act| act.text("socks").key("enter").observe(true)).await?;
    /// println!("{:?}", done.observed);
    /// # Ok(()) }
    /// ```
    pub async fn act(&self, intent: Intent, options: impl FnOnce(Act) -> Act) -> Result<Done> {
        let mut act = options(Act::new(&self.window, intent));
        // The ledger records the role.
        act.role = self.query.role.map(String::from);
        let needs_enabled = !matches!(intent, Intent::Hover | Intent::Scroll);
        let obstacle = |node: &Node| self.obstacle(node).filter(|_| needs_enabled);
        let presses_nothing = matches!(
            intent,
            Intent::Type | Intent::Select | Intent::Hover | Intent::Scroll | Intent::Focus
        );
        let usage = if presses_nothing { Usage::Reach } else { Usage::Press };
        let deadline = Deadline::after(self.window.client.timeout);
        loop {
            let node = self.with_timeout(deadline.left()).one(Values::Cut, usage, obstacle).await?;
            let error = match self.window.client.send(act.clone().element(node.element_index)).await
            {
                Err(error) => error,
                done => return done,
            };
            // An engine says these before it presses anything: the element has just been drawn
            // anew or disabled, or a dialog has yet to close.
            let was_not_done = matches!(
                error.kind(),
                ErrorKind::ElementNotFound | ErrorKind::ElementDisabled | ErrorKind::TargetCovered
            );
            // The ledger records each try, so there should be few.
            if !(was_not_done && deadline.pause(Duration::MAX).await) {
                let message = format!("{self}: {}", error.message());
                return Err(error.with_message(message));
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Values {
    Cut,
    Whole,
}

impl ElementLocator {
    async fn look(&self, values: Values) -> Result<Look> {
        let mut search: Find = self.query.search(self.window.hwnd())?.limit(PAGE);
        search.in_order = Some(self.query.nth.is_some());
        // What has yet to be read may hold a twin.
        search.whole = Some(true);
        search.value_chars = (values == Values::Whole).then_some(MAX_CHARS);
        let (mut found, mut is_complete, mut offset) = (Vec::new(), true, 0);
        let notes = loop {
            let page = self.window.client.send(search.clone().offset(offset)).await?;
            // Whatever the client allows, since a missing list must not pass for "gone".
            check_complete(&page)?;
            let is_last = !page.has_more || page.elements.is_empty();
            offset += page.elements.len() as u32;
            is_complete &= !page.truncated;
            found.extend(page.elements);
            if is_last {
                let unread = page.next_action.filter(|_| page.truncated);
                break Vec::from_iter(page.note.into_iter().chain(unread)).join(" ");
            }
        };
        self.window.check_same().await?;
        // The window may have changed between two pages.
        let mut seen = HashSet::new();
        found.retain(|node: &Node| seen.insert(node.element_index));
        Ok(Look { matches: self.query.matches(&found), found, is_complete, notes })
    }

    async fn poll<T>(
        &self,
        values: Values,
        judge: impl Fn(Look) -> Verdict<T> + Send + Sync,
    ) -> Result<T> {
        wait_until_ready(Looking { locator: self, values, judge }).await?
    }

    /// The one match, once `obstacle` finds nothing wrong with it.
    async fn one(
        &self,
        values: Values,
        usage: Usage,
        obstacle: impl Fn(&Node) -> Option<NotYet> + Send + Sync,
    ) -> Result<Node> {
        let judge = |look: Look| match &self.query.meant(&look.found, usage)[..] {
            // What was not searched may hold it, or come before it.
            found if (found.is_empty() || self.query.nth.is_some()) && !look.is_complete => {
                Verdict::Wait(self.incomplete(&look))
            }
            [] => {
                Verdict::Wait((Readiness::Absent, self.query.not_found(&look.found, &look.notes)))
            }
            [node] => obstacle(node).map_or_else(|| Verdict::Found(node.clone()), Verdict::Wait),
            several => Verdict::Fail(self.query.ambiguous(several)),
        };
        self.poll(values, judge).await
    }

    fn value_of(&self, node: &Node) -> Result<String> {
        use Role::*;
        let refusal = |kind, problem: &str, next_action: &str| {
            Err(Error::new(kind, format!("{self} {problem}")).with_next_action(next_action))
        };
        match (node.is(State::Password), node.role(), node.value.clone()) {
            (true, ..) => {
                refusal(ErrorKind::Unsupported, "holds a password", "Passwords are never read.")
            }
            (.., Some(value)) if value.chars().count() > MAX_CHARS as usize => refusal(
                ErrorKind::LimitReached,
                "holds over 200,000 characters",
                "Read a part of it with `Client::read_window`.",
            ),
            (.., Some(value)) => Ok(value),
            (_, Some(Edit | Spinner | ComboBox | DataItem), None) => Ok(String::new()),
            _ => refusal(
                ErrorKind::Unsupported,
                "holds no value",
                "`wait` gives its name and its states.",
            ),
        }
    }

    /// What keeps an action from it. Some apps enable a menu's items only as the menu opens.
    fn obstacle(&self, node: &Node) -> Option<NotYet> {
        if node.is(State::Blocked) {
            let error =
                Error::new(ErrorKind::TargetCovered, format!("{self} is behind a modal dialog"));
            return Some((Readiness::Blocked, error.with_next_action("Answer the dialog first.")));
        }
        (node.is(State::Disabled) && !node.is(State::Closed)).then(|| {
            let error = Error::new(ErrorKind::ElementDisabled, format!("{self} is disabled"));
            let advice = "Do what the app needs first, or wait longer with `with_timeout`.";
            (Readiness::Disabled, error.with_next_action(advice))
        })
    }

    async fn check_tells_states(&self) -> Result<()> {
        match self.window.client.has_capability(TELLS_STATES).await? {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::Unsupported, "this engine tells no values or states")
                    .with_next_action("Use `WindowHandle::text`, or `aipm-engine`."))
            }
        }
    }

    fn unlike(&self, problem: &str, notes: &str) -> NotYet {
        let error = timed_out(self.window.client.timeout, &format!("{self} {problem}"), notes);
        (Readiness::NotAsWanted, error)
    }

    fn incomplete(&self, look: &Look) -> NotYet {
        let message = format!("not all of the window was searched for {self}. {}", look.notes);
        let error = Error::new(ErrorKind::LimitReached, message.trim_end())
            .with_remedy(Remedy::Find, "Name one element, or see what was found.");
        (Readiness::Doubtful, error)
    }
}

impl<T, J: Fn(Look) -> Verdict<T> + Send + Sync> Search for Looking<'_, J> {
    type Found = Result<T>;

    async fn look(&mut self) -> Result<(Readiness, Result<T>)> {
        match self.locator.look(self.values).await.map_or_else(Verdict::Fail, &self.judge) {
            Verdict::Found(found) => Ok((Readiness::Ready, Ok(found))),
            Verdict::Wait((readiness, error)) => Ok((readiness, Err(error))),
            Verdict::Fail(error) if may_pass(&error) => Ok((Readiness::Absent, Err(error))),
            Verdict::Fail(error) => Err(error),
        }
    }

    fn patience(&self, _: Readiness) -> Duration {
        self.locator.window.client.timeout
    }
}

/// As in `Button "Remove" within "Socks"`.
impl fmt::Display for ElementLocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.query.fmt(f)
    }
}
