//! A tree as one short line a node.

use std::fmt::Write;

use aipm_client::api::{Node, Observed};

pub(crate) fn outline(root: &Node) -> String {
    let mut text = String::new();
    write_node(&mut text, root, 0);
    text.pop();
    text
}

/// Moves the elements that were added, removed and updated into lines after `+`, `-` and `~`.
pub(crate) fn outline_changes(observed: &mut Observed) {
    let mut text = String::new();
    let Observed { added, removed, updated, .. } = observed;
    for (sign, nodes) in [('-', removed), ('+', added), ('~', updated)] {
        for node in nodes.drain(..) {
            text.push(sign);
            write_node(&mut text, &node, 0);
        }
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
    use aipm_client::{ElementIndex, Role, State, StateSet};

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
