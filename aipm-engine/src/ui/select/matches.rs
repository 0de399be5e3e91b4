//! What a name means in a window, and the error when that is not one element.

use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::ElementQuery;
use super::captions::captioned_control;
use super::meaning::{Meaning, Purpose};
use super::ties::settle_tie;
use crate::platform::Snapshot;
use crate::ui::read::{
    all_hints, empty_menus_note, list_candidates, window_notes, with_branches, with_texts,
};
use crate::ui::window::AccessibleWindow;
use crate::util::{fold, joined};

const MAX_NEAR_MISSES: usize = 5;

pub(super) struct Matches {
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) meaning: Meaning,
    hints: Vec<(usize, String)>,
    wanted: String,
}

impl Matches {
    pub(super) async fn of(
        window: &AccessibleWindow,
        mut snapshot: Arc<Snapshot>,
        query: ElementQuery<'_>,
        purpose: Purpose,
    ) -> Result<Self> {
        let (filter, wanted) = (&query.filter()?, query.name().unwrap_or_default().to_owned());
        // Texts, branches and hints cost calls, so each is read only where it can matter.
        if !filter.is_scoped() {
            let meaning = Meaning::of(filter, &snapshot.tree, &[], purpose);
            if meaning.is_plain() && !snapshot.tree.may_be_stand_in(meaning.meant[0]) {
                window.note_seen(&snapshot);
                return Ok(Self { snapshot, meaning, hints: Vec::new(), wanted });
            }
        }
        snapshot = with_texts(window, snapshot).await?;
        if filter.is_scoped() {
            snapshot = with_branches(window, snapshot).await?;
        }
        let mut hints = Vec::new();
        let mut meaning = Meaning::of(filter, &snapshot.tree, &hints, purpose);
        if filter.name().is_some() && !meaning.is_certain() {
            hints = all_hints(window, &snapshot.tree).await?;
            meaning = Meaning::of(filter, &snapshot.tree, &hints, purpose);
        }
        // A role leaves out the caption, which may be all that has the name.
        let captions = query.filter()?.for_captions().filter(|_| meaning.meant.is_empty());
        let captions = captions.map(|it| Meaning::of(&it, &snapshot.tree, &[], purpose));
        if let [caption] = captions.as_ref().unwrap_or(&meaning).meant[..]
            && let Some(control) =
                captioned_control(window, &snapshot.tree, caption, purpose).await?
            && filter.fits_role(snapshot.tree[control].role)
        {
            meaning = captions.unwrap_or(meaning);
            meaning.pass_on_to(control);
        }
        meaning.meant = settle_tie(window, &snapshot.tree, meaning.meant, purpose).await?;
        Ok(Self { snapshot, meaning, hints, wanted })
    }

    /// The name or the hint of the element that is meant, unless that is just what was asked for.
    pub(super) fn other_name(&self, id: usize) -> Option<&str> {
        let hint = self.hints.iter().find(|(hinted, _)| *hinted == id);
        let name = hint.map_or(self.snapshot.tree[id].caption(), |(_, hint)| hint);
        let control = self.meaning.control;
        control.is_none_or(|control| control.is_hint || !control.fit.is_exact()).then_some(name)
    }

    /// The controls whose names are most like the one asked for, best first.
    fn similar(&self) -> Vec<usize> {
        const LEAST_LIKENESS: f64 = 0.5;
        let (tree, wanted) = (&self.snapshot.tree, fold(&self.wanted));
        let likeness = |id: usize| (strsim::sorensen_dice(&wanted, &fold(tree[id].caption())), id);
        let controls = tree.below(0).filter(|&id| tree[id].role.is_control() && !wanted.is_empty());
        let mut alike = Vec::from_iter(controls.map(likeness).filter(|it| it.0 >= LEAST_LIKENESS));
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        alike.into_iter().map(|(_, id)| id).take(MAX_NEAR_MISSES).collect()
    }

    /// The error when none is meant, or several are.
    pub(super) async fn refusal(&self, window: &AccessibleWindow) -> Result<Error> {
        let Self { snapshot, meaning: Meaning { meant, near, .. }, .. } = self;
        if !meant.is_empty() {
            return Ok(Error::new(ErrorKind::Ambiguous, format!("{} elements match", meant.len()))
                .with_next_action(
                    "Call again with the element_index of one of `candidates`, or with its `path` \
                     as the name.",
                )
                .with_detail("candidates", list_candidates(window, snapshot, meant).await?));
        }
        let doubt = snapshot.incomplete.map(|why| format!(", but {why}")).unwrap_or_default();
        let notes = [window_notes(window, &snapshot.tree).await?, empty_menus_note(&snapshot.tree)];
        let notes = joined(notes).map(|notes| format!(". {notes}")).unwrap_or_default();
        let error =
            Error::new(ErrorKind::ElementNotFound, format!("no element matches{doubt}{notes}"));
        if near.is_empty() {
            let similar = self.similar();
            if similar.is_empty() {
                return Ok(error.with_remedy(Remedy::Find, "See which elements there are."));
            }
            return Ok(error
                .with_next_action(
                    "`candidates` have similar names. If you mean one, call again with its name.",
                )
                .with_detail("candidates", list_candidates(window, snapshot, &similar).await?));
        }
        let near = &near[..near.len().min(MAX_NEAR_MISSES)];
        Ok(error
            .with_next_action(
                "`candidates` have the text in their names, but may do something else. If you mean \
                 one, call again with its whole name or its element_index.",
            )
            .with_detail("candidates", list_candidates(window, snapshot, near).await?))
    }
}
