use std::time::Duration;

use serde_json::{Map, Value};

use super::{
    Act, Direction, Find, GetTree, Intent, LaunchApp, Modifiers, ReadWindow, SendKeys, Steps,
};
use crate::param::{Args, Field, Fields, Kind, Param, Source};
use crate::placeholders::{self, Values};
use crate::request::read;
use crate::{Element, Error, ErrorKind, Point, Request, Result, Until, Window};

#[rustfmt::skip]
pub(super) const INTENTS: &[&str] = &[
    "click", "double_click", "right_click", "hover", "type", "select", "check", "uncheck", "expand",
    "collapse", "focus", "scroll", "keys", "wait", "read", "outline", "find", "launch",
];
const INTENT: Param = Param { kind: Kind::OneOf(INTENTS), ..Param::new("intent").required() };
/// In an action step. A wait's is its request's own.
const TIMEOUT: Param = Param::new("timeout").range(0, 600);

/// The word for an intent in a step. On the wire of [`Act`], three are the vendor's Portuguese.
pub(super) fn in_english(intent: Intent) -> &'static str {
    match intent {
        Intent::Click => "click",
        Intent::Type => "type",
        Intent::Select => "select",
        other => other.as_str(),
    }
}

/// One of [`Steps`]: an action, keys, a wait or a read. It is [parsed](Self#method.from_str) from a
/// line, and prints as one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Step {
    arguments: Vec<(String, String)>,
    /// What was wrong with a value. It is reported when the list is sent.
    problem: Option<String>,
    /// Where it stands in a job's file.
    pub(super) line: Option<u32>,
}

/// The request that a [`Step`] stands for.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub enum StepRequest {
    /// With the time that it gives its element, if it says.
    Act(Act, Option<Duration>),
    Keys(SendKeys),
    Wait(Box<Until>),
    Read(ReadWindow),
    Outline(GetTree),
    Find(Find),
    Launch(LaunchApp),
}

impl StepRequest {
    /// Whether it changes nothing.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Wait(_) | Self::Read(_) | Self::Outline(_) | Self::Find(_))
    }
}

impl Step {
    /// Any action of [`Act`]. The setters below give its element and its options.
    pub fn act(intent: Intent) -> Self {
        Self::intending(in_english(intent))
    }

    /// Clicks an element.
    pub fn click(element: impl Into<Element>) -> Self {
        Self::act(Intent::Click).element(element)
    }

    /// Replaces an element's text.
    pub fn type_into(element: impl Into<Element>, text: impl Into<String>) -> Self {
        Self::act(Intent::Type).element(element).text(text)
    }

    /// Enters a [secret](Act#structfield.secret) into a password field.
    pub fn type_secret(element: impl Into<Element>, name: impl Into<String>) -> Self {
        Self::act(Intent::Type).element(element).with("secret", &name.into())
    }

    /// Picks an option of a combo box or list.
    pub fn select(element: impl Into<Element>, option: impl Into<String>) -> Self {
        Self::act(Intent::Select).element(element).with("option", &option.into())
    }

    /// Types into whatever has the keyboard, as [`SendKeys`] does.
    pub fn type_text(text: impl Into<String>) -> Self {
        Self::intending("keys").text(text)
    }

    /// Presses a key, such as `enter` or `ctrl+s`.
    pub fn press(key: impl Into<String>) -> Self {
        Self::intending("keys").key(key)
    }

    /// Waits for a condition, and fails the list if it does not come. It needs no window.
    pub fn wait(until: Until) -> Self {
        Self::intending("wait").adding(|args| until.write(args))
    }

    /// Reads the window's text.
    pub fn read() -> Self {
        Self::intending("read")
    }

    /// Gives the outline of the window's elements, or in a browser of its page's.
    pub fn outline() -> Self {
        Self::intending("outline")
    }

    /// Gives the elements whose names contain this text, as the lines of an outline.
    pub fn find(name: impl Into<String>) -> Self {
        Self::intending("find").element(Element::named(name))
    }

    /// Starts an app as [`LaunchApp`] does. Its window is then the list's.
    pub fn launch(app: impl Into<String>) -> Self {
        Self::intending("launch").with("app", &app.into())
    }

    /// Reads with the window and the options of this request.
    pub fn read_as(request: ReadWindow) -> Self {
        Self::read().adding(|args| request.write(args))
    }

    /// Another window than the list's.
    pub fn window(self, window: impl Into<Window>) -> Self {
        self.with("", &window.into())
    }

    /// See [`Act::element`](Act#structfield.element).
    pub fn element(self, element: impl Into<Element>) -> Self {
        self.with("", &element.into())
    }

    /// See [`Act::role`](Act#structfield.role).
    pub fn role(self, role: impl Into<String>) -> Self {
        self.with("role", &role.into())
    }

    /// See [`Act::within`](Act#structfield.within).
    pub fn within(self, text: impl Into<String>) -> Self {
        self.with("within", &text.into())
    }

    /// See [`Act::point`](Act#structfield.point).
    pub fn point(self, point: Point) -> Self {
        self.with("", &point)
    }

    /// The text to type.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.adding(|args| text.into().write(Param::new("text").may_be_empty(), args))
    }

    /// The key to press after the text.
    pub fn key(self, key: impl Into<String>) -> Self {
        self.with("key", &key.into())
    }

    /// The keys to hold during a click.
    pub fn modifiers(self, modifiers: Modifiers) -> Self {
        self.with("modifiers", &modifiers)
    }

    /// Where to scroll.
    pub fn direction(self, direction: Direction) -> Self {
        self.with("direction", &direction)
    }

    /// False types without looking for the text.
    pub fn confirm(self, confirm: bool) -> Self {
        self.with("confirm", &confirm)
    }

    /// See [`Act::exact`](Act#structfield.exact).
    pub fn exact(self, exact: bool) -> Self {
        self.with("exact", &exact)
    }

    /// For how long an action waits for its element, in place of [`Steps::ELEMENT_TIMEOUT`].
    pub fn timeout(self, limit: Duration) -> Self {
        self.with(TIMEOUT.name, &limit)
    }

    /// Whether it has a window of its own.
    #[doc(hidden)]
    pub fn names_window(&self) -> bool {
        self.arguments.iter().any(|(name, value)| is_window(name) && !value.is_empty())
    }

    /// An argument as it was written, with its placeholders.
    #[doc(hidden)]
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments().find_map(|(own, text)| (own == name).then_some(text))
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(name, text)| (&**name, &**text))
    }

    pub(crate) fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn exact_by_default(self) -> Self {
        let acts = self.argument("intent").is_some_and(|it| it.trim().parse::<Intent>().is_ok());
        if acts && self.argument("exact").is_none() { self.exact(true) } else { self }
    }

    pub(super) fn filled(mut self, values: &Values) -> Result<Self> {
        for (name, text) in self.arguments.iter_mut().filter(|(name, _)| name != INTENT.name) {
            *text = placeholders::fill(name, text, values)?;
        }
        Ok(self)
    }

    pub(super) fn of(arguments: Vec<(String, String)>) -> Self {
        Self { arguments, problem: None, line: None }
    }

    pub(super) fn to_json(&self) -> Result<Value, &str> {
        let members = self.arguments.iter().map(|(name, value)| (name.clone(), (**value).into()));
        self.problem.as_deref().map_or_else(|| Ok(Map::from_iter(members).into()), Err)
    }

    /// The members of a step of any kind.
    pub(super) fn params() -> Vec<Param> {
        let mut all = vec![INTENT];
        let kinds = [
            Act::params(),
            SendKeys::params(),
            Until::params(),
            ReadWindow::params(),
            LaunchApp::params(),
        ];
        for param in kinds.concat().into_iter().filter(is_for_steps) {
            if all.iter().all(|known| known.name != param.name) {
                all.push(Param { default: None, required: false, ..param });
            }
        }
        all
    }

    pub(super) fn request(&self, window: &Window) -> Result<StepRequest> {
        let intent = Source::Arguments(&self.arguments).text("intent").map(str::to_lowercase);
        Ok(match intent.as_deref().map(str::trim) {
            Some("keys") => StepRequest::Keys(self.parse(window)?),
            Some("read") => StepRequest::Read(self.parse(window)?),
            Some("outline") => StepRequest::Outline(self.parse(window)?),
            Some("find") => StepRequest::Find(self.parse(window)?),
            Some("launch") => StepRequest::Launch(self.parse(window)?),
            Some("wait") => {
                let mut until: Until = self.parse(window)?;
                until.timeout.get_or_insert(Steps::DEFAULT_WAIT);
                StepRequest::Wait(until.into())
            }
            _ => {
                let timeout = Duration::read(TIMEOUT, &Source::Arguments(&self.arguments))?;
                let mut action = self.clone();
                action.arguments.retain(|(name, _)| name != TIMEOUT.name);
                let act: Act = action.parse(window).map_err(|error| match error.kind() {
                    ErrorKind::InvalidIntent => INTENT.refuse(INTENT.name),
                    _ => error,
                })?;
                act.check_complete()?;
                StepRequest::Act(act, timeout)
            }
        })
    }

    /// An argument that `R` would ignore is refused, since the step would not do what was meant.
    fn parse<R: Request>(&self, window: &Window) -> Result<R> {
        let with_window = match self.names_window() {
            true => self.clone(),
            false => self.clone().window(window.clone()),
        };
        let request = read(&Source::Arguments(&with_window.arguments))?;
        let params = R::params();
        let is_foreign = |(name, value): &&(String, String)| {
            let is_own = params.iter().any(|param| param.name == name && is_for_steps(param));
            !is_own && name != INTENT.name && !value.is_empty()
        };
        match self.arguments.iter().find(is_foreign) {
            None => Ok(request),
            // A name that is no argument could be anything, so it is not repeated.
            Some((name, _)) => Err(Error::new(
                ErrorKind::InvalidParams,
                match Self::params().iter().any(|param| param.name == name) {
                    true => format!("`{name}` does not go with this intent"),
                    false => {
                        let own = params.iter().filter(|it| is_for_steps(it)).map(|it| it.name);
                        let own = own.collect::<Vec<_>>().join(", ");
                        format!("it has an unknown argument: this intent takes {own}")
                    }
                },
            )),
        }
    }

    fn intending(intent: &str) -> Self {
        Self::of(vec![(INTENT.name.to_owned(), intent.to_owned())])
    }

    fn with(self, name: &'static str, value: &impl Field) -> Self {
        self.adding(|args| value.write(Param::new(name), args))
    }

    fn adding(mut self, write: impl FnOnce(&mut Args) -> Result<()>) -> Self {
        let mut args = Args::default();
        if let Err(error) = write(&mut args) {
            self.problem = Some(error.message().to_owned());
        }
        for (Param { name: new, .. }, value) in args.0 {
            let is_same = |old: &str| [is_window, is_element].iter().any(|is| is(old) && is(new));
            self.arguments.retain(|(old, _)| old != new && !is_same(old));
            self.arguments.push((new.to_owned(), value));
        }
        self
    }
}

fn is_window(name: &str) -> bool {
    matches!(name, "hwnd" | "title_contains")
}

fn is_element(name: &str) -> bool {
    matches!(name, "element_index" | "name_contains")
}

/// The list is observed as a whole.
fn is_for_steps(param: &Param) -> bool {
    param.for_tools && !param.name.starts_with("observe")
}
