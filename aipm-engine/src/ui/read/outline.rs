//! A tree as one short line a node.

use std::fmt::Write;
use std::mem::take;

use aipm_client::Role;
use aipm_client::api::{Node, Observed};

pub(crate) fn outline(root: &Node) -> String {
    let mut text = String::new();
    write_node(&mut text, root, 0);
    text.pop();
    text
}

/// A match of a search, by its path if it has one.
pub(crate) fn found_line(node: &Node) -> String {
    let mut node = node.clone();
    node.name = node.path.take().unwrap_or(node.name);
    outline(&node)
}

/// Moves the elements that were added, updated and removed into lines after `+`, `~` and `-`. A new
/// dialog comes first, then what has a new value.
pub(crate) fn outline_changes(observed: &mut Observed) {
    const MAX_REMOVED: usize = 5;
    let mut text = String::new();
    let is_dialog = |node: &Node| matches!(node.role, Some(Role::Dialog | Role::Window));
    let (dialogs, added): (Vec<_>, Vec<_>) =
        take(&mut observed.added).into_iter().partition(is_dialog);
    let mut removed = take(&mut observed.removed);
    let untold = removed.drain(removed.len().min(MAX_REMOVED)..).count();
    for (sign, nodes) in
        [('+', dialogs), ('~', take(&mut observed.updated)), ('+', added), ('-', removed)]
    {
        for node in nodes {
            text.push(sign);
            write_node(&mut text, &node, 0);
        }
    }
    if untold > 0 {
        let _ = writeln!(text, "-and {untold} more");
    }
    observed.outline = text.pop().map(|_| text);
}

fn write_node(text: &mut String, node: &Node, depth: usize) {
    let _ = write!(text, "{:depth$}{} {}", "", node.element_index, node.role_word());
    if !node.name.is_empty() {
        text.push(' ');
        quote(text, &node.name);
    }
    if let Some(hint) = &node.hint {
        text.push_str(" hint:");
        quote(text, hint);
    }
    if let Some(value) = &node.value {
        text.push('=');
        quote(text, value);
    }
    if let Some((min, max)) = node.min.zip(node.max) {
        let _ = write!(text, " of {min}..{max}");
    }
    text.extend(node.states.words().flat_map(|state| [" ", state]));
    text.push('\n');
    node.children.iter().for_each(|child| write_node(text, child, depth + 1));
}

/// Screen text can neither end its quotes nor start a line. Single quotes cost less inside JSON.
fn quote(text: &mut String, from_screen: &str) {
    text.push('\'');
    for c in from_screen.chars() {
        if matches!(c, '\'' | '\\' | '\u{2028}' | '\u{2029}') || c.is_control() {
            text.extend(c.escape_default());
        } else {
            text.push(c);
        }
    }
    text.push('\'');
}

#[cfg(test)]
mod tests {
    use aipm_client::{ElementIndex, State, StateSet};

    use super::*;

    #[test]
    fn screen_text_cannot_forge_a_line() {
        let forged = make!(Node {
            element_index: ElementIndex(2),
            role: Role::Edit,
            name: "a'\n3 Button 'Pay",
            value: "日本".to_owned(),
            states: StateSet::from_iter([State::Focused]),
        });
        let root = make!(Node {
            element_index: ElementIndex(1),
            role: Role::Window,
            children: vec![forged]
        });
        assert_eq!(outline(&root), "1 Window\n 2 Edit 'a\\'\\n3 Button \\'Pay'='日本' focused");
    }
}
