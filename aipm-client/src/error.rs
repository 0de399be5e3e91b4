//! The one error type, whether the client or the engine made it.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::remedy::{self, Remedy};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call: a stable code, the cause and the next step.
///
/// The next step is [`advice`](Self::advice) in words, and often a [`Remedy`]: the call to make.
/// Both the cause and the advice spell arguments as they are on the wire.
///
/// # Example
///
/// ```
/// use aipm_client::{ErrorKind, Request, api::RecentEvents};
///
/// let error = RecentEvents::new().limit(0).path_and_query().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidParams);
/// assert_eq!(error.message(), "`limit` must be a whole number from 1 to 1000");
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}. {} [{}]", self.message().trim_end_matches('.'), self.next_action(), self.code())]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: ErrorKind,
    code: String,
    message: String,
    advice: String,
    remedy: Option<Remedy>,
    /// The advice with the remedy as a Rust call.
    next_action: String,
    http_status: Option<u16>,
    details: Map<String, Value>,
}

impl Error {
    /// An error as an engine or a `Locator` reports it, with the usual advice for its kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (advice, remedy) = usual_advice(kind);
        let inner = Inner {
            kind,
            code: kind.code().to_owned(),
            message: message.into(),
            advice: String::new(),
            remedy: None,
            next_action: String::new(),
            http_status: None,
            details: Map::new(),
        };
        Self(Box::new(inner)).with_advice(advice.to_owned(), remedy)
    }

    /// Replaces the advice with one that needs no other call.
    #[must_use]
    pub fn with_next_action(self, advice: impl Into<String>) -> Self {
        self.with_advice(advice.into(), None)
    }

    /// Replaces the advice with one whose first sentence takes a call. The words name no call:
    /// each front end adds its own name for `remedy`.
    ///
    /// # Example
    ///
    /// ```
    /// use aipm_client::{Error, ErrorKind, Remedy};
    ///
    /// let error = Error::new(ErrorKind::TargetCovered, "a menu is open")
    ///     .with_remedy(Remedy::SendKeys, "Press escape. Then try again.");
    /// assert_eq!(error.next_action(), "Press escape (call `Client::send_keys`). Then try again.");
    /// assert_eq!(
    ///     error.next_action_with(Remedy::route),
    ///     "Press escape (call POST /ui/send_keys). Then try again."
    /// );
    /// ```
    #[must_use]
    pub fn with_remedy(self, remedy: Remedy, advice: impl Into<String>) -> Self {
        self.with_advice(advice.into(), Some(remedy))
    }

    /// Replaces the advice and the remedy with those of another error.
    #[must_use]
    pub fn with_advice_of(self, other: &Self) -> Self {
        self.with_advice(other.0.advice.clone(), other.0.remedy)
    }

    fn with_advice(mut self, advice: String, remedy: Option<Remedy>) -> Self {
        self.0.advice = advice;
        self.0.remedy = remedy;
        self.0.next_action = self.next_action_with(Remedy::method);
        self
    }

    /// Adds a field to the [`details`](Self::details).
    #[must_use]
    pub fn with_detail(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.details.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Says that the action reached the app before it failed.
    #[must_use]
    pub fn with_input_sent(self) -> Self {
        self.with_detail("input_sent", true)
    }

    /// Whether a failed action reached the app, so that trying again could do it twice. If not, the
    /// app is as it was. After a [`Timeout`](ErrorKind::Timeout) or a lost connection nobody knows.
    pub fn input_sent(&self) -> bool {
        self.details().get("input_sent") == Some(&Value::Bool(true))
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The code as the engine spelled it, which may be one that [`ErrorKind`] does not list.
    /// A paused engine's `paused` is shown as `api_paused`.
    pub fn code(&self) -> &str {
        if self.0.kind == ErrorKind::Paused { "api_paused" } else { &self.0.code }
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do next: the advice, with the remedy as a method of `Client`.
    pub fn next_action(&self) -> &str {
        &self.0.next_action
    }

    /// What to do next, for a reader who knows the calls by other names, such as a model's tools.
    pub fn next_action_with<'a>(&self, name_of: impl FnOnce(Remedy) -> &'a str) -> String {
        match self.remedy() {
            Some(remedy) => remedy::with_call(self.advice(), name_of(remedy)),
            None => self.advice().to_owned(),
        }
    }

    /// What to do next, without the remedy.
    pub fn advice(&self) -> &str {
        &self.0.advice
    }

    /// The call that the advice takes, if any.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// The reply's status, or `None` when there was no reply.
    pub fn http_status(&self) -> Option<u16> {
        self.0.http_status
    }

    /// The rest of the engine's reply.
    pub fn details(&self) -> &Map<String, Value> {
        &self.0.details
    }

    /// Whether only the person can lift the refusal: by allowing the app or real input, unhiding
    /// the app or resuming.
    pub fn is_denied(&self) -> bool {
        use ErrorKind::*;
        matches!(self.kind(), ActionDenied | AppHidden | Paused | ConsentNeeded | ConsentRefused)
    }

    /// Whether the window or the element does not exist.
    pub fn is_not_found(&self) -> bool {
        matches!(self.kind(), ErrorKind::WindowNotFound | ErrorKind::ElementNotFound)
    }

    /// Whether accessibility could not do it, so that real input still might.
    pub fn is_mechanism(&self) -> bool {
        use ErrorKind::*;
        matches!(
            self.kind(),
            CannotInvoke | CannotSetValue | CannotSelect | ValueNotApplied | SelectionNotApplied
        )
    }

    #[cfg(feature = "http")]
    pub(crate) fn is_window_gone(&self) -> bool {
        matches!(self.kind(), ErrorKind::WindowNotFound | ErrorKind::AppExited)
    }

    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    #[cfg(feature = "http")]
    pub(crate) fn with_status(mut self, status: u16) -> Self {
        self.0.http_status = Some(status);
        self
    }

    #[cfg(feature = "http")]
    pub(crate) fn from_reply(status: u16, mut body: Map<String, Value>) -> Self {
        let code = body.get("error").and_then(Value::as_str).map(str::to_owned);
        let code = code.unwrap_or_else(|| format!("http_{status}"));
        let mut take = |name: &str| {
            let text = body.get(name)?.as_str()?.to_owned();
            body.remove(name).and(Some(text))
        };
        let message = take("message");
        let message = message.unwrap_or_else(|| format!("the engine answered {status} {code}"));
        let error = Self::new(ErrorKind::from_code(&code), message);
        let remedy = take("remedy").and_then(|route| Remedy::from_route(&route));
        let mut error = match (remedy.zip(take("advice")), take("next_action")) {
            (Some((remedy, advice)), _) => error.with_remedy(remedy, advice),
            (None, Some(next_action)) => error.with_next_action(next_action),
            (None, None) => error,
        };
        error.0.code = code;
        error.0.details = body;
        error.with_status(status)
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $code:literal,)*) => {
        /// The failures that this crate knows by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* #[doc = concat!("\n\nOn the wire: `", $code, "`.")] $kind,)*
        }

        impl ErrorKind {
            /// The code on the wire.
            pub fn code(self) -> &'static str {
                match self { $(Self::$kind => $code,)* }
            }

            /// The kind with this code, or [`Other`](Self::Other).
            pub fn from_code(code: &str) -> Self {
                match code { $($code => Self::$kind,)* _ => Self::Other }
            }
        }
    };
}

kinds! {
    /// No engine listens.
    ConnectionRefused = "connection_refused",
    /// The connection broke before the reply. An action may or may not have happened.
    ConnectionLost = "connection_lost",
    /// No reply came within the request's time limit.
    Timeout = "timeout",
    /// The reply is not the JSON that the route gives.
    InvalidReply = "invalid_reply",
    /// The reply ended early.
    ReplyCutShort = "reply_cut_short",
    /// The reply is over 32 MiB.
    ReplyTooLarge = "reply_too_large",
    /// A parameter or a setting is missing or wrong.
    InvalidParams = "invalid_params",
    /// This engine or this desktop cannot do that.
    Unsupported = "unsupported",
    /// The person paused the engine.
    Paused = "paused",
    /// The person has not allowed actions in this app.
    ActionDenied = "action_denied",
    /// The person hid this app.
    AppHidden = "app_hidden",
    /// The request was not addressed to loopback.
    ForbiddenHost = "forbidden_host",
    /// The request came from a web page.
    ForbiddenOrigin = "forbidden_origin",
    /// The other end belongs to another user.
    ForbiddenUser = "forbidden_user",
    /// There is no such route.
    UnknownRoute = "unknown_route",
    /// The route takes another method.
    MethodNotAllowed = "method_not_allowed",
    /// One of the engine's limits was reached.
    LimitReached = "limit_reached",
    /// The data folder could not be read or written.
    Storage = "storage_failed",
    /// A path could not be examined.
    FileUnreadable = "file_unreadable",
    /// The engine reaches no desktop.
    NoDesktop = "no_desktop",
    /// The window exposes nothing to accessibility.
    NoAccessibility = "no_accessibility",
    /// No window matches.
    WindowNotFound = "janela_nao_encontrada",
    /// No element matches.
    ElementNotFound = "elemento_nao_encontrado",
    /// The list has no such option.
    OptionNotFound = "option_not_found",
    /// Several windows or elements match: see [`Error::candidates`].
    Ambiguous = "alvo_ambiguo",
    /// The intent is not a known one.
    InvalidIntent = "intencao_invalida",
    /// Typing needs a text.
    MissingText = "falta_texto",
    /// Selecting needs an option.
    MissingOption = "falta_opcao",
    /// The field cannot be edited.
    ReadOnly = "campo_somente_leitura",
    /// The control is greyed out.
    ElementDisabled = "element_disabled",
    /// The app does not answer.
    AppTimeout = "ui_timeout",
    /// The app exited during the call.
    AppExited = "app_exited",
    /// Real input could not have the window's keyboard, as when the person keeps using theirs.
    NotInForeground = "janela_nao_esta_em_primeiro_plano",
    /// Something else lies over the point that real input would hit.
    TargetCovered = "target_covered",
    /// The window did not take the focus.
    FocusNotApplied = "foco_nao_aplicado",
    /// Text was typed but could not be read back.
    WriteNotVerified = "escrita_nao_verificavel",
    /// The accessibility call failed.
    Accessibility = "erro_uia",
    /// The element has no click of its own.
    CannotInvoke = "elemento_nao_suporta_invoke",
    /// The element takes no value through accessibility.
    CannotSetValue = "elemento_nao_suporta_set_value",
    /// The element is not a list to choose from.
    CannotSelect = "elemento_nao_suporta_selecao",
    /// The value was written but did not stay.
    ValueNotApplied = "valor_nao_aplicado",
    /// The option was chosen but did not stay.
    SelectionNotApplied = "selecao_nao_aplicada",
    /// Anything else: see [`Error::code`].
    Other = "internal_error",
    /// The window did not become what was asked. The detail `window` says how it is now.
    WindowChangeNotApplied = "window_change_not_applied",
    /// No installed app has that name. The detail `apps` lists similar ones.
    AppNotFound = "app_not_found",
    /// The app could not be started, or failed before it showed a window.
    LaunchFailed = "launch_failed",
    /// A wait ran out of time: a handle's, or a step's, so that the steps after it did not run.
    WaitTimedOut = "wait_timed_out",
    /// The desktop asks the person before it takes real input, and they have yet to answer.
    ConsentNeeded = "consent_needed",
    /// The person said no to that, and is not asked again until they run `aipm setup`.
    ConsentRefused = "consent_refused",
    /// Another agent is working in the app, and did not finish in time. Nothing was done.
    AppBusy = "app_busy",
    /// The engine is stopping, and did not begin the action. A client that can find the next
    /// engine goes on there by itself.
    EngineStopping = "engine_stopping",
    /// The secret is for another app or site, or the element is no password field.
    SecretRefused = "secret_refused",
}

/// What helps in general. The tray menu is the vendor's: `aipm-engine` sends its own advice.
fn usual_advice(kind: ErrorKind) -> (&'static str, Option<Remedy>) {
    use {ErrorKind::*, Remedy::*};
    match kind {
        Paused => {
            ("Ask the person to choose Resume API in the AI Process Manager tray menu.", None)
        }
        ActionDenied => {
            ("Ask the person to allow this app under Agent actions in the tray menu.", None)
        }
        ForbiddenHost => ("Address the engine as 127.0.0.1 or localhost.", None),
        Timeout | ConnectionLost | ReplyCutShort => {
            ("Check the engine. Then try again.", Some(HealthCheck))
        }
        InvalidReply => ("Check that AIPM_API or endpoint.txt points at an AIPM engine.", None),
        ReplyTooLarge | LimitReached => ("Ask for less at a time.", None),
        InvalidParams => ("Correct the arguments and call again.", None),
        InvalidIntent => ("Use a listed intent, such as click, type or select.", None),
        MissingText => ("Call again with `text`.", None),
        MissingOption => ("Call again with `option`.", None),
        WindowNotFound | AppExited => ("Use a current hwnd.", Some(ListWindows)),
        ElementNotFound => ("Use a current element_index.", Some(Find)),
        Ambiguous => ("Choose one of the candidates and call again with its id.", None),
        ReadOnly => ("Choose a field that is marked can_set_value.", Some(Find)),
        ElementDisabled => ("Do what the app needs first, then call again.", None),
        SecretRefused => ("Choose the password field that it is for, or ask the person.", None),
        AppBusy => ("Try again in a moment, or work in another app meanwhile.", None),
        EngineStopping => ("Try again once an engine runs.", Some(HealthCheck)),
        AppTimeout => ("The app is busy or hung: try again later.", None),
        NotInForeground | TargetCovered => {
            ("Bring the window to the front. Then try again.", Some(Focus))
        }
        FocusNotApplied => ("Stop, and ask the person to bring the window to the front.", None),
        WriteNotVerified => ("Check the text before typing again.", Some(ReadWindow)),
        CannotInvoke | CannotSetValue | ValueNotApplied => {
            ("Act on the same element. That falls back to real input by itself.", Some(Act))
        }
        CannotSelect | SelectionNotApplied => ("Open the list, then click the option.", Some(Act)),
        _ => ("See what works here.", Some(HealthCheck)),
    }
}
