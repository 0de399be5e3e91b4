//! What to do after an error: advice in words, and the call that follows it.

use crate::ErrorKind;

macro_rules! remedies {
    ($($(#[$doc:meta])* $remedy:ident = $route:literal, $method:literal;)*) => {
        /// The call to make after an error. See [`Error::remedy`](crate::Error::remedy).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Remedy {
            $($(#[$doc])* #[doc = concat!("\n\nCall ", $method, ".")] $remedy,)*
        }

        impl Remedy {
            /// The call's method and path, such as `GET /windows`. It travels as this.
            pub fn route(self) -> &'static str {
                match self { $(Self::$remedy => $route,)* }
            }

            #[cfg(feature = "http")]
            pub(crate) fn from_route(route: &str) -> Option<Self> {
                match route { $($route => Some(Self::$remedy),)* _ => None }
            }

            pub(crate) fn method(self) -> &'static str {
                match self { $(Self::$remedy => $method,)* }
            }
        }
    };
}

remedies! {
    /// See whether the engine answers, and what works on this desktop.
    HealthCheck = "GET /", "`Client::health_check`";
    /// See which windows are open.
    ListWindows = "GET /windows", "`Client::list_windows`";
    /// Read the window's text.
    ReadWindow = "GET /window/text", "`Client::read_window`";
    /// Look at the window's elements.
    GetTree = "GET /ui/tree", "`Client::tree`";
    /// Search the window for elements.
    Find = "GET /ui/find", "`Client::find`";
    /// Wait for something to happen.
    Wait = "GET /wait", "`Client::wait`";
    /// Act on an element, with real input if need be.
    Act = "POST /ui/act", "`Client::act`";
    /// Act on an element through accessibility alone.
    Invoke = "POST /ui/invoke", "`Client::send` with `Invoke`";
    /// Type text or press a key.
    SendKeys = "POST /ui/send_keys", "`Client::send_keys`";
    /// Drag with the pointer.
    Drag = "POST /ui/drag", "`Client::drag`";
    /// Bring the window to the front.
    Focus = "POST /ui/focus", "`Client::focus`";
}

/// Names the call at the end of the advice's first sentence.
pub(crate) fn with_call(advice: &str, call: &str) -> String {
    let end = advice.find(". ").unwrap_or(advice.trim_end_matches('.').len());
    let (first, rest) = advice.split_at(end);
    format!("{first} (call {call}){rest}")
}

/// What helps in general. The tray menu is the vendor's: `aipm-engine` sends its own advice.
pub(crate) fn usual(kind: ErrorKind) -> (&'static str, Option<Remedy>) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Request;
    use crate::api::*;

    #[test]
    fn the_call_ends_the_first_sentence() {
        assert_eq!(with_call("Look at it.", "x"), "Look at it (call x).");
        assert_eq!(
            with_call("Look at a.txt. Then stop.", "x"),
            "Look at a.txt (call x). Then stop."
        );
    }

    #[test]
    fn a_remedy_travels_as_the_route_of_its_request() {
        fn check<R: Request>(remedy: Remedy) {
            assert_eq!(remedy.route(), format!("{} {}", R::METHOD.as_str(), R::PATH));
        }
        check::<GetIndex>(Remedy::HealthCheck);
        check::<ListWindows>(Remedy::ListWindows);
        check::<ReadWindow>(Remedy::ReadWindow);
        check::<GetTree>(Remedy::GetTree);
        check::<Find>(Remedy::Find);
        check::<Until>(Remedy::Wait);
        check::<Act>(Remedy::Act);
        check::<Invoke>(Remedy::Invoke);
        check::<SendKeys>(Remedy::SendKeys);
        check::<Drag>(Remedy::Drag);
        check::<Focus>(Remedy::Focus);
    }
}
