//! Whether a window comes to show a text that was typed wherever its keyboard is.

use std::sync::Arc;

use aipm_client::Result;

use super::timeouts::SHOW_TIMEOUT;
use super::typed::Landing;
use crate::model::{Element, Role};
use crate::platform::{Scope, Snapshot};
use crate::ui::read::{Content, read_content, read_open_text, read_text};
use crate::ui::window::AccessibleWindow;
use crate::util::{Deadline, Keep};

const MAX_FIELDS: usize = 8;

/// What a window shows of typing.
pub(super) struct ShownText {
    /// Without white space, since terminals and editors wrap lines.
    text: String,
    password_length: Option<usize>,
    /// The field that has the focus, with its text if all of that was read.
    focused: Option<(Element, Option<String>)>,
    pub(super) snapshot: Arc<Snapshot>,
}

impl ShownText {
    pub(super) const MAX_FIELD_CHARS: usize = 100_000;

    pub(super) async fn of(window: &AccessibleWindow) -> Result<Self> {
        let snapshot = window.snapshot(Scope::Window).await?;
        let mut text = read_text(window, &snapshot, Keep::End).await?.lines.concat();
        let (mut password_length, mut whole) = (None, None);
        // The focused field may be in a tool bar, which the window's text leaves out.
        let fields =
            || snapshot.tree.elements().filter(|it| it.role.holds_text() || it.traits.editable);
        let focused = fields().find(|it| it.states.focused);
        // One with a list may have lent its focus to an option.
        let may_have_keyboard = |it: &&Element| match focused {
            Some(focused) => it.node == focused.node,
            None => it.traits.has_popup && it.is_shown() && !it.states.password,
        };
        // A sheet that paints its cells shows what is typed only in its formula bar.
        let tree = &snapshot.tree;
        let bars = tree.ids().filter(|&id| tree[id].role == Role::ToolBar && !tree.has_web_page());
        let in_bars = bars.flat_map(|bar| tree.below(bar)).map(|id| &tree[id]);
        for field in in_bars.filter(|it| it.role == Role::Edit && it.is_shown()).take(MAX_FIELDS) {
            text.extend(read_open_text(window, field, Self::MAX_FIELD_CHARS, Keep::End).await?);
        }
        for field in fields().filter(may_have_keyboard).take(MAX_FIELDS) {
            match read_content(window, field, Self::MAX_FIELD_CHARS, Keep::End).await? {
                Some(Content::Secret { chars }) => password_length = Some(chars),
                Some(Content::Text { text: held, is_cut }) => {
                    text += &held;
                    whole = Some(held).filter(|_| !is_cut);
                }
                None => {}
            }
        }
        let focused = focused.map(|it| (it.clone(), whole));
        Ok(Self { text: without_spaces(&text), password_length, focused, snapshot })
    }

    pub(super) fn focused_field(&self) -> Option<&Element> {
        self.focused.as_ref().map(|(field, _)| field)
    }

    pub(super) fn field_text(&self) -> Option<&str> {
        self.focused.as_ref()?.1.as_deref()
    }

    pub(super) fn has_page(&self) -> bool {
        self.snapshot.tree.has_web_page()
    }

    /// Whether the window comes to show a text once more than it does here.
    pub(super) async fn comes_to_gain(
        &self,
        window: &AccessibleWindow,
        typed: &str,
    ) -> Result<bool> {
        let typed = &window.app.masks.apply(typed);
        let has_arrived = || async { Ok(Self::of(window).await?.gained(typed, self)) };
        Deadline::after(SHOW_TIMEOUT).until(has_arrived).await
    }

    fn gained(&self, typed: &str, before: &Self) -> bool {
        let formats_it = |(old, new): (&str, &str)| {
            let shows = |shown: &str| Landing::of(typed, shown).is_some();
            old != new && (shows(&added_to(old, new)) || shows(new) && !shows(old))
        };
        let is_same_line =
            |(then, now): (&Element, &Element)| then.node == now.node && !now.traits.multiline;
        if before.focused_field().zip(self.focused_field()).is_some_and(is_same_line)
            && before.field_text().zip(self.field_text()).is_some_and(formats_it)
        {
            return true;
        }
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

/// What a text has between the start and the end that it shares with an older one.
pub(super) fn added_to(old: &str, new: &str) -> String {
    let (old, new) = (Vec::from_iter(old.chars()), Vec::from_iter(new.chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    new[start..new.len() - ends.take_while(|(a, b)| a == b).count()].iter().collect()
}

fn without_spaces(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}
