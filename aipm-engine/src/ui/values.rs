//! What fields, sliders and lists hold. All text is read here, so that a password never leaves.

use std::collections::HashSet;

use aipm_client::Result;

use super::window::AccessibleWindow;
use crate::model::{Element, Role, Tree};
use crate::util::sync::{lock, pipelined};
use crate::util::text::{Keep, cut};

/// An element's text, as far as it may be read.
#[derive(Debug, PartialEq)]
pub(super) enum Content {
    Text {
        text: String,
        is_cut: bool,
    },
    /// A password, of which only the length is known.
    Secret {
        chars: usize,
    },
}

impl Content {
    pub(super) fn into_text(self) -> Option<String> {
        match self {
            Self::Text { text, .. } => Some(text),
            Self::Secret { .. } => None,
        }
    }
}

impl AccessibleWindow {
    pub(super) async fn content(
        &self,
        element: &Element,
        max_chars: usize,
        keep: Keep,
    ) -> Result<Option<Content>> {
        if element.traits.terminal
            && let Some(history) = self.app.history(element).await?
        {
            let mut text = history.shown().join("\n");
            let is_cut = cut(&mut text, max_chars, keep).is_some();
            return Ok(Some(Content::Text { text, is_cut }));
        }
        let Some(chars) = self.app.text_length(&element.node).await? else { return Ok(None) };
        if self.is_password(element) || chars > 0 && self.is_masked(element, chars).await? {
            lock(&self.app.passwords).add(&self.frame, element);
            return Ok(Some(Content::Secret { chars }));
        }
        let length = chars.min(max_chars);
        let text = match keep {
            _ if length == 0 => Some(String::new()),
            Keep::Start => self.app.text(&element.node, 0..length).await?,
            Keep::End => self.app.text(&element.node, chars - length..chars).await?,
        };
        Ok(text.map(|text| Content::Text { text, is_cut: chars > max_chars }))
    }

    pub(super) fn is_password(&self, element: &Element) -> bool {
        lock(&self.app.passwords).has(&self.frame, element)
    }

    /// Whether a field draws something else than it holds. Any character can be the mask, and one
    /// may show for a moment, so a field that draws so few is compared with its text.
    async fn is_masked(&self, field: &Element, chars: usize) -> Result<bool> {
        let Some(drawn) = self.app.drawn_text(field).await? else { return Ok(false) };
        if drawn.chars().collect::<HashSet<_>>().len() > 2 {
            return Ok(false);
        }
        Ok(self.app.text(&field.node, 0..chars).await?.is_none_or(|text| text != drawn))
    }

    /// The values of elements, each of at most `max_chars` characters and then `…`.
    pub(super) async fn values(
        &self,
        tree: &Tree,
        ids: &[usize],
        max_chars: usize,
    ) -> Result<Vec<Option<String>>> {
        let has_value = |id: usize| tree[id].role.holds_text() || tree[id].role.shows_value();
        let valued: Vec<usize> = ids.iter().copied().filter(|&id| has_value(id)).collect();
        let mut read = pipelined(&valued, |&id| self.value(tree, id, max_chars)).await?.into_iter();
        let next = |&id: &usize| if has_value(id) { read.next()? } else { None };
        Ok(ids.iter().map(next).map(|value| value.filter(|value| !value.is_empty())).collect())
    }

    pub(super) async fn value(
        &self,
        tree: &Tree,
        id: usize,
        max_chars: usize,
    ) -> Result<Option<String>> {
        let element @ Element { node, .. } = &tree[id];
        match element.role {
            Role::ComboBox => self.chosen_option(tree, id).await,
            _ if element.is_date_part() => self.app.number_text(node).await,
            // Its parts have the values.
            _ if element.traits.has_parts => Ok(None),
            Role::ProgressBar => {
                let (now, range) =
                    tokio::try_join!(self.app.number(node), self.app.number_range(node))?;
                let share =
                    now.zip(range).map(|(now, it)| (now - it.start()) / (it.end() - it.start()));
                Ok(share.filter(|it| it.is_finite()).map(|share| format!("{:.0}%", share * 100.0)))
            }
            role if role == Role::Slider || !element.traits.has_text => {
                let number = self.app.number(node).await?;
                Ok(number.map(|number| ((number * 1e6).round() / 1e6).to_string()))
            }
            _ => Ok(match self.content(element, max_chars, Keep::Start).await? {
                Some(Content::Text { text, is_cut }) => {
                    Some(if is_cut { text + "…" } else { text })
                }
                _ => None,
            }),
        }
    }

    /// What a combo box shows, which each toolkit tells in another way.
    async fn chosen_option(&self, tree: &Tree, id: usize) -> Result<Option<String>> {
        if let Some(option) = self.app.chosen_option(&tree[id]).await? {
            return Ok(Some(option));
        }
        let parts = || std::iter::once(id).chain(tree.below(id)).map(|it| &tree[it]);
        if let Some(field) = parts().find(|it| it.traits.editable && it.traits.has_text) {
            return Ok(self.content(field, 1000, Keep::Start).await?.and_then(Content::into_text));
        }
        let shown = parts().skip(1).find(|it| it.states.selected);
        let shown = shown.or_else(|| parts().find(|it| it.role == Role::Text));
        Ok(shown.map(|it| it.name().to_owned()))
    }
}
