//! Whether typed text arrived.

use aipm_client::Result;

use crate::platform::{Element, Scope};
use crate::ui::values::Content;
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::text::Keep;

/// Whether a field now holds exactly this text; for a password, text of its length.
pub(super) async fn field_holds(
    window: &AccessibleWindow,
    field: &Target,
    text: &str,
) -> Result<bool> {
    // Browsers keep typed spaces as no-break ones, and a last line break in an emptied field.
    let plain = |text: &str| {
        text.replace('\u{a0}', " ").replace("\r\n", "\n").trim_end_matches('\n').to_owned()
    };
    let length = text.chars().count();
    Ok(match window.content(&field.element, length + 16, Keep::Start).await? {
        Some(Content::Secret { chars }) => chars == length || chars == text.encode_utf16().count(),
        // Its lines are elements of their own.
        Some(Content::Text { text: read, .. }) if read.contains(Element::CHILD_PLACEHOLDER) => {
            let lines = window.text(&*window.subtree(field).await?, Keep::Start).await?.lines;
            lines.join(" ").split_whitespace().eq(text.split_whitespace())
        }
        Some(Content::Text { text: read, .. }) => plain(&read) == plain(text),
        None => false,
    })
}

/// What a window shows of typing.
pub(super) struct ShownText {
    /// Without white space, since terminals and editors wrap lines.
    text: String,
    password_length: Option<usize>,
}

impl ShownText {
    pub(super) async fn of(window: &AccessibleWindow) -> Result<Self> {
        let snapshot = window.snapshot(Scope::Window).await?;
        let mut text = window.text(&snapshot, Keep::End).await?.lines.concat();
        let mut password_length = None;
        // The focused field may be in a tool bar, which the window's text leaves out.
        let mut elements = snapshot.tree.ids().map(|id| &snapshot.tree[id]);
        if let Some(field) = elements.find(|it| it.states.focused && it.role.holds_text()) {
            match window.content(field, 100_000, Keep::End).await? {
                Some(Content::Secret { chars }) => password_length = Some(chars),
                content => text.extend(content.and_then(Content::into_text)),
            }
        }
        Ok(Self { text: without_spaces(&text), password_length })
    }

    pub(super) fn gained(&self, typed: &str, before: &Self) -> bool {
        if let (Some(now), Some(then)) = (self.password_length, before.password_length) {
            let length = typed.chars().count();
            return now == then + length || now == length && now != then;
        }
        let pieces = typed.split(['\n', '\t']).map(without_spaces);
        let mut pieces = pieces.filter(|piece| !piece.is_empty()).peekable();
        let count = |shown: &Self, piece: &str| shown.text.matches(piece).count();
        pieces.peek().is_some() && pieces.all(|piece| count(self, &piece) > count(before, &piece))
    }
}

fn without_spaces(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}
