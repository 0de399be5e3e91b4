//! What to do after an error: advice in words, and the call that follows it.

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
