//! What fields, sliders and lists hold. All text is read here, so that a password never leaves.

use std::collections::HashSet;

use aipm_client::Result;

use crate::model::{Element, Role, Tree};
use crate::ui::window::AccessibleWindow;
use crate::util::{Keep, cut, lock, pipelined};

const MAX_TERMINAL_READS: u8 = 3;

/// An element's text, as far as it may be read.
#[derive(Debug, PartialEq)]
pub(crate) enum Content {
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
    pub(crate) fn into_text(self) -> Option<String> {
        match self {
            Self::Text { text, .. } => Some(text),
            Self::Secret { .. } => None,
        }
    }
}

pub(crate) async fn read_content(
    window: &AccessibleWindow,
    element: &Element,
    max_chars: usize,
    keep: Keep,
) -> Result<Option<Content>> {
    // A secret that the cut would split must be read whole to be masked.
    let masks = &window.app.masks;
    let mut content = read_unmasked(window, element, max_chars + masks.longest(), keep).await?;
    if let Some(Content::Text { text, is_cut }) = content.as_mut().filter(|_| masks.longest() > 0) {
        masks.apply_to(text);
        *is_cut |= cut(text, max_chars, keep).is_some();
    }
    Ok(content)
}

async fn read_unmasked(
    window: &AccessibleWindow,
    element: &Element,
    max_chars: usize,
    keep: Keep,
) -> Result<Option<Content>> {
    if element.traits.terminal
        && let Some(history) = window.app.history(element).await?
    {
        let mut text = history.shown().join("\n");
        let is_cut = cut(&mut text, max_chars, keep).is_some();
        return Ok(Some(Content::Text { text, is_cut }));
    }
    let Some(mut chars) = window.app.text_length(&element.node).await? else { return Ok(None) };
    if is_password(window, element) || chars > 0 && is_masked(window, element, chars).await? {
        lock(&window.app.passwords).add(&window.frame, element);
        return Ok(Some(Content::Secret { chars }));
    }
    let mut reads_left = if element.traits.terminal { MAX_TERMINAL_READS } else { 1 };
    loop {
        let length = chars.min(max_chars);
        let text = match keep {
            _ if length == 0 => Some(String::new()),
            Keep::Start => window.app.text(&element.node, 0..length).await?,
            Keep::End => window.app.text(&element.node, chars - length..chars).await?,
        };
        reads_left -= 1;
        // A new screen that is cut to the old one's length would pass for a screen of its own.
        let now = if reads_left > 0 { window.app.text_length(&element.node).await? } else { None };
        match now.filter(|&now| now != chars) {
            Some(now) => chars = now,
            None => return Ok(text.map(|text| Content::Text { text, is_cut: chars > max_chars })),
        }
    }
}

/// Like [`read_content`], but `None` for a password too.
pub(crate) async fn read_open_text(
    window: &AccessibleWindow,
    element: &Element,
    max_chars: usize,
    keep: Keep,
) -> Result<Option<String>> {
    Ok(read_content(window, element, max_chars, keep).await?.and_then(Content::into_text))
}

pub(super) fn is_password(window: &AccessibleWindow, element: &Element) -> bool {
    lock(&window.app.passwords).has(&window.frame, element)
}

/// Whether a field draws something else than it holds. Any character can be the mask, and one
/// may show for a moment, so a field that draws so few is compared with its text.
async fn is_masked(window: &AccessibleWindow, field: &Element, chars: usize) -> Result<bool> {
    let Some(drawn) = window.app.drawn_text(field).await? else { return Ok(false) };
    if drawn.chars().collect::<HashSet<_>>().len() > 2 {
        return Ok(false);
    }
    Ok(window.app.text(&field.node, 0..chars).await?.is_none_or(|text| text != drawn))
}

/// The values of elements, each of at most `max_chars` characters and then `…`.
pub(super) async fn read_own_values(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    max_chars: usize,
) -> Result<Vec<Option<String>>> {
    let has_value = |id: usize| tree[id].role.holds_text() || tree[id].role.shows_value();
    let valued: Vec<usize> = ids.iter().copied().filter(|&id| has_value(id)).collect();
    let mut read =
        pipelined(&valued, |&id| read_value(window, tree, id, max_chars)).await?.into_iter();
    let next = |&id: &usize| if has_value(id) { read.next()? } else { None };
    Ok(ids.iter().map(next).map(|value| value.filter(|value| !value.is_empty())).collect())
}

pub(crate) async fn read_value(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
    max_chars: usize,
) -> Result<Option<String>> {
    let element @ Element { node, .. } = &tree[id];
    match element.role {
        Role::ComboBox => chosen_option(window, tree, id).await,
        _ if element.is_date_part() => window.app.number_text(node).await,
        // Its parts have the values.
        _ if element.traits.has_parts => Ok(None),
        Role::ProgressBar => {
            let (now, range) =
                tokio::try_join!(window.app.number(node), window.app.number_range(node))?;
            let share =
                now.zip(range).map(|(now, it)| (now - it.start()) / (it.end() - it.start()));
            Ok(share.filter(|it| it.is_finite()).map(|share| format!("{:.0}%", share * 100.0)))
        }
        role if role == Role::Slider || !element.traits.has_text => {
            let (number, words) =
                tokio::try_join!(window.app.number(node), window.app.number_text(node))?;
            let words =
                words.filter(|it| !it.trim().is_empty() && it.trim().parse::<f64>().is_err());
            Ok(words.or(number.map(|number| ((number * 1e6).round() / 1e6).to_string())))
        }
        _ => Ok(match read_content(window, element, max_chars, Keep::Start).await? {
            Some(Content::Text { text, is_cut }) => Some(if is_cut { text + "…" } else { text }),
            _ => None,
        }),
    }
}

/// What a combo box shows, which each toolkit tells in another way.
async fn chosen_option(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
) -> Result<Option<String>> {
    if let Some(option) = window.app.chosen_option(&tree[id]).await? {
        return Ok(Some(option));
    }
    let parts = || tree.subtree(id).map(|it| &tree[it]);
    if let Some(field) = parts().find(|it| it.traits.editable && it.traits.has_text) {
        let content = read_content(window, field, 1000, Keep::Start).await?;
        return Ok(content.and_then(Content::into_text));
    }
    let shown = parts().skip(1).find(|it| it.states.selected);
    let shown = shown.or_else(|| parts().find(|it| it.role == Role::Text));
    // A page's field that is only there to be read, or a text in it that has no name.
    let holder = shown.unwrap_or(&tree[id]);
    if shown.is_none_or(|it| it.name().is_empty()) && holder.traits.has_text {
        let text = read_open_text(window, holder, 1000, Keep::Start).await?;
        return Ok(text.filter(|it| !it.is_empty() && !it.contains(Element::CHILD_PLACEHOLDER)));
    }
    Ok(shown.map(|it| it.name().to_owned()))
}
