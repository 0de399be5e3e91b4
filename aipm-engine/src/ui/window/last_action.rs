//! What is known of an action whose effect the app may not have reported yet.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Element, States, Tree};

/// After a click in a list, where a stale tree means the wrong row, a busy app gets this long.
const LIST_TIMEOUT: Duration = Duration::from_millis(1500);
/// An app that reports at once may still put off drawing its list until it is idle.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(350);

#[derive(Debug)]
pub(crate) struct LastAction {
    /// When the app must have reported the effect, if there is any.
    pub(crate) deadline: Instant,
    /// A key or a drag, which later real input cannot overtake.
    pub(crate) is_real_input: bool,
    controls_before: Option<u64>,
}

impl LastAction {
    /// `before` is the window before the action, and the element that was acted on.
    pub(crate) fn new(reporting_delay: Duration, before: Option<(&Tree, &Element)>) -> Self {
        let is_in_list = before.is_some_and(|(tree, target)| is_in_list(tree, target));
        let timeout = match (is_in_list, reporting_delay.is_zero()) {
            (true, false) => LIST_TIMEOUT,
            (true, true) => REDRAW_TIMEOUT,
            (false, _) => reporting_delay,
        };
        Self {
            deadline: Instant::now() + timeout,
            is_real_input: false,
            controls_before: before
                .filter(|_| !timeout.is_zero())
                .map(|(tree, _)| controls_digest(tree)),
        }
    }

    /// Whether this tree is from after the action. An app reports all of a change at once.
    pub(crate) fn shows_in(&self, tree: &Tree) -> bool {
        self.controls_before.is_some_and(|before| before != controls_digest(tree))
    }
}

/// Whether two more controls have the target's role and the first word of its name.
fn is_in_list(tree: &Tree, target: &Element) -> bool {
    let first_word = target.name().split(' ').next();
    let is_alike = |it: &&Element| {
        it.role == target.role
            && it.node != target.node
            && !it.is_closed()
            && it.name().split(' ').next() == first_word
    };
    tree.elements().filter(is_alike).nth(1).is_some()
}

/// A digest of the controls. Text, the focus and a browser's own tabs change by themselves, or
/// before the page has, so they prove nothing.
pub(crate) fn controls_digest(tree: &Tree) -> u64 {
    let page = tree.first_page().unwrap_or(0);
    let mut digest = DefaultHasher::new();
    for element in tree.below(page).map(|id| &tree[id]).filter(|it| it.role.is_control()) {
        let States { checked, expanded, disabled, .. } = element.states;
        let is_closed = element.is_closed();
        (element.role, element.name(), checked, expanded, disabled, is_closed).hash(&mut digest);
    }
    digest.finish()
}
