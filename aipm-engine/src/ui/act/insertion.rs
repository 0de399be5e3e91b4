//! Putting text in at the caret without keys, which editors and input methods would change: through
//! the app, or else by pasting.

use aipm_client::{ErrorKind, Result};

use super::RealInput;
use super::shown_text::ShownText;
use super::timeouts::{SHORT_TIMEOUT, SHOW_TIMEOUT};
use crate::model::{Chord, Element, Role};
use crate::platform::{Action, Scope};
use crate::ui::read::read_content;
use crate::util::{Deadline, Keep};

/// The field that has the keyboard.
pub(super) struct Insertion {
    pub(super) field: Element,
    is_through_app: bool,
}

/// Whether an editor may indent this text, or close its brackets, if it came as keys.
pub(super) fn invites_editing(text: &str) -> bool {
    text.trim_end_matches('\n').contains(['\n', '\t', '(', '[', '{', '<', '"', '`'])
}

impl Insertion {
    pub(super) async fn at_focus(input: &RealInput<'_>) -> Result<Option<Self>> {
        let Some(window) = input.context.accessible_if_any().await? else { return Ok(None) };
        let tree = &window.snapshot(Scope::Window).await?.tree;
        let takes_keys = |&id: &usize| {
            let Element { states, traits, .. } = tree[id];
            states.focused && (traits.editable || traits.terminal || traits.sheet_cell)
        };
        // GTK 4's terminal does not say that it has the focus.
        let id = tree
            .ids()
            .rfind(takes_keys)
            .or_else(|| tree.ids().find(|&id| tree[id].traits.terminal));
        Ok(id.map(|id| {
            let traits = tree[id].traits;
            // A paragraph cannot hold what is several.
            let is_paragraph =
                traits.multiline && tree.above(id).any(|it| tree[it].role == Role::Document);
            let needs_paste =
                traits.prefers_real_input || traits.terminal || traits.sheet_cell || is_paragraph;
            Self { field: tree[id].clone(), is_through_app: traits.takes_text && !needs_paste }
        }))
    }

    /// The caller checks the text.
    pub(super) async fn put(&self, input: &RealInput<'_>, text: &str) -> Result<()> {
        let window = input.context.accessible().await?;
        if self.is_through_app {
            let content = || read_content(window, &self.field, usize::MAX, Keep::Start);
            let state = || async {
                Ok((content().await?, window.app.selected_text(&self.field.node).await?))
            };
            let before = state().await?;
            let answer = input.context.ask(&self.field, Action::InsertText(text.into())).await?;
            // Some take the text and drop it.
            let has_changed = || async { Ok(state().await? != before) };
            if answer.is_accepted() && Deadline::after(SHORT_TIMEOUT).until(has_changed).await? {
                return Ok(());
            }
        }
        let before = ShownText::of(window).await?;
        let chord =
            if self.field.traits.terminal { Chord::PASTE_IN_TERMINAL } else { Chord::PASTE };
        paste(input, text, vec![chord], before.comes_to_gain(window, text)).await.map(drop)
    }
}

/// Presses keys that paste. The person's clipboard goes back once `arrival` has ended, since the
/// app would otherwise be given that.
pub(super) async fn paste<T>(
    input: &RealInput<'_>,
    text: &str,
    keys: Vec<Chord>,
    arrival: impl Future<Output = Result<T>>,
) -> Result<T> {
    let context = input.context;
    let app = &context.accessible().await?.app;
    let _loan = context.desktop.platform.clipboard.lend(&context.permit, text.into()).await?;
    app.ping().await?;
    input.press(keys).await?;
    arrival.await
}

/// What some keys select in the field with the keyboard, for an editor that shows its text to no
/// one. The caret ends up behind it.
pub(super) async fn copy_selected(
    input: &RealInput<'_>,
    selecting: Vec<Chord>,
) -> Result<Option<String>> {
    let context = input.context;
    let loan = context.desktop.platform.clipboard.lend(&context.permit, " ".into()).await?;
    input.press([selecting, vec![Chord::COPY, Chord::RIGHT]].concat()).await?;
    let copy = || async {
        match loan.take_copy_of(context.window.pid()).await {
            // The app may copy just while the clipboard is read.
            Err(error) if error.kind() == ErrorKind::AppTimeout => Ok(None),
            copy => copy,
        }
    };
    Deadline::after(SHOW_TIMEOUT).poll(copy, Option::is_some).await
}
