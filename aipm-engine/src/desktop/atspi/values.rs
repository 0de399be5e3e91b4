//! What fields, sliders and lists hold.

use aipm_client::Result;
use atspi::{Role as At, State};

use super::app::{App, Reference, optional, pipelined};
use super::layout::EMBEDDED;
use super::raw::{ACCESSIBLE, Object, Raw, SELECTION, TEXT, Toolkit, VALUE};
use super::surface::{Surface, Target};
use super::walk::Snapshot;
use crate::prose::Keep;
use crate::ui::Role;

/// An object's text, as far as it may be read.
#[derive(Debug, PartialEq)]
pub(super) enum Content {
    Text {
        text: String,
        cut: bool,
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

impl App {
    /// The one place where text is read, so that a password never is.
    pub(super) async fn content(
        &self,
        raw: &Raw,
        most: usize,
        keep: Keep,
    ) -> Result<Option<Content>> {
        let object = &raw.object;
        // GTK 4 takes no -1 for "to the end".
        let Some(count) = optional(self.property::<i32>(object, TEXT, "CharacterCount").await)?
        else {
            return Ok(None);
        };
        let chars = count.max(0).unsigned_abs() as usize;
        if raw.role == At::PasswordText || chars > 0 && self.shows_bullets(raw).await? {
            return Ok(Some(Content::Secret { chars }));
        }
        let length = chars.min(most) as i32;
        let range = if keep == Keep::Start { (0, length) } else { (count - length, count) };
        let text = if length == 0 {
            Some(String::new())
        } else {
            optional(self.call(object, TEXT, "GetText", &range).await)?
        };
        Ok(text.map(|text| Content::Text { text, cut: chars > most }))
    }

    /// GTK 4.8 gives an entry with hidden text the plain role and would hand out its real text. Its
    /// lines, though, come from what it draws.
    async fn shows_bullets(&self, raw: &Raw) -> Result<bool> {
        const LINE: u32 = 3;
        if self.toolkit() != Toolkit::Gtk4 || raw.role == At::Label || raw.is(State::MultiLine) {
            return Ok(false);
        }
        let line: Option<(String, i32, i32)> =
            optional(self.call(&raw.object, TEXT, "GetStringAtOffset", &(0, LINE)).await)?;
        let is_bullet = |c| matches!(c, '●' | '•' | '*' | '\u{2731}' | '\u{273a}');
        Ok(line.is_some_and(|(line, ..)| {
            line.starts_with(is_bullet) && line.chars().filter(|&c| !is_bullet(c)).count() <= 1
        }))
    }

    pub(super) async fn number(&self, object: &Object, property: &str) -> Result<Option<f64>> {
        optional(self.property(object, VALUE, property).await)
    }
}

impl Surface {
    /// The values of elements, each of at most `most` characters and then `…`.
    pub(crate) async fn values(
        &self,
        snapshot: &Snapshot,
        ids: &[usize],
        most: usize,
    ) -> Result<Vec<Option<String>>> {
        let has_value = |role: Role| {
            role.holds_text() || matches!(role, Role::ComboBox | Role::Slider | Role::ProgressBar)
        };
        let valued: Vec<usize> =
            ids.iter().copied().filter(|&id| has_value(snapshot.tree[id].role)).collect();
        let mut read = pipelined(&valued, |&id| self.value(snapshot, id, most)).await?.into_iter();
        let next = |&id: &usize| {
            has_value(snapshot.tree[id].role).then(|| read.next()).flatten().flatten()
        };
        Ok(ids.iter().map(next).map(|value| value.filter(|value| !value.is_empty())).collect())
    }

    pub(super) async fn value(
        &self,
        snapshot: &Snapshot,
        id: usize,
        most: usize,
    ) -> Result<Option<String>> {
        let raw = &snapshot.raws[id];
        match snapshot.tree[id].role {
            Role::ComboBox => self.choice(snapshot, id).await,
            Role::ProgressBar => {
                let number = |property| self.app.number(&raw.object, property);
                let (low, now, high) = tokio::try_join!(
                    number("MinimumValue"),
                    number("CurrentValue"),
                    number("MaximumValue")
                )?;
                let share =
                    || Some((now? - low?) / (high? - low?)).filter(|share| share.is_finite());
                Ok(share().map(|share| format!("{:.0}%", share * 100.0)))
            }
            role if role == Role::Slider || !raw.has(TEXT) => {
                let number = self.app.number(&raw.object, "CurrentValue").await?;
                Ok(number.map(|number| ((number * 1e6).round() / 1e6).to_string()))
            }
            _ => Ok(match self.app.content(raw, most, Keep::Start).await? {
                Some(Content::Text { text, cut }) => Some(if cut { text + "…" } else { text }),
                _ => None,
            }),
        }
    }

    /// What a combo box shows, which each toolkit tells in another way.
    async fn choice(&self, snapshot: &Snapshot, id: usize) -> Result<Option<String>> {
        let (raw, tree) = (&snapshot.raws[id], &snapshot.tree);
        if self.app.toolkit() == Toolkit::Qt {
            return Ok(Some(raw.name.clone()));
        }
        if raw.has(SELECTION) && self.app.toolkit() != Toolkit::Chromium {
            let chosen: Option<Reference> =
                optional(self.app.call(&raw.object, SELECTION, "GetSelectedChild", &0).await)?;
            if let Some(item) = chosen.and_then(|(bus, path)| Object::new(&bus, &path)) {
                return optional(self.app.property(&item, ACCESSIBLE, "Name").await);
            }
        }
        let mut fields = std::iter::once(id).chain(tree.below(id)).map(|it| &snapshot.raws[it]);
        if let Some(field) = fields.find(|it| it.is(State::Editable) && it.has(TEXT)) {
            return Ok(self
                .app
                .content(field, 1000, Keep::Start)
                .await?
                .and_then(Content::into_text));
        }
        let shown = tree.below(id).find(|&it| tree[it].states.selected);
        let shown = shown.or_else(|| tree.below(id).find(|&it| tree[it].role == Role::Text));
        Ok(shown.map(|it| tree[it].name.clone()))
    }

    /// Whether a field now holds exactly this text; for a password, text of its length.
    pub(crate) async fn holds(&self, target: &Target, text: &str) -> Result<bool> {
        // Browsers keep typed spaces as no-break ones, and a last line break in an emptied field.
        let plain = |text: &str| {
            text.replace('\u{a0}', " ").replace("\r\n", "\n").trim_end_matches('\n').to_owned()
        };
        let wanted = text.chars().count();
        let read = match self.app.content(&target.raw, wanted + 16, Keep::Start).await? {
            Some(Content::Secret { chars }) => {
                return Ok(chars == wanted || chars == text.encode_utf16().count());
            }
            // Its lines are elements of their own.
            Some(Content::Text { text: read, .. }) if read.contains(EMBEDDED) => {
                let lines = self.text(&self.subtree(target).await?, Keep::Start).await?.lines;
                return Ok(lines.join(" ").split_whitespace().eq(text.split_whitespace()));
            }
            Some(Content::Text { text, .. }) => text,
            None => return Ok(false),
        };
        Ok(plain(&read) == plain(text))
    }

    /// The text of the focused field, which may be in a tool bar, or its length if it is a password.
    pub(crate) async fn focused_field(
        &self,
        snapshot: &Snapshot,
    ) -> Result<(String, Option<usize>)> {
        let tree = &snapshot.tree;
        let content =
            match tree.ids().find(|&id| tree[id].states.focused && tree[id].role.holds_text()) {
                Some(id) => self.app.content(&snapshot.raws[id], 100_000, Keep::End).await?,
                None => None,
            };
        Ok(match content {
            Some(Content::Secret { chars }) => (String::new(), Some(chars)),
            text => (text.and_then(Content::into_text).unwrap_or_default(), None),
        })
    }
}
