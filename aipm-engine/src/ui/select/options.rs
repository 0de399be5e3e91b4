//! The options of a list, and which of them a text means.

use std::collections::HashMap;
use std::sync::Arc;

use aipm_client::naming::{Control, Fit, Kind, Usage, choose};
use aipm_client::{Error, ErrorKind, Remedy, Result};

use crate::model::{Element, Role, Tree};
use crate::platform::Snapshot;
use crate::ui::read::{NameOrPath, list_candidates, with_branches, with_texts};
use crate::ui::window::{AccessibleWindow, Target, marked_row};

const MAX_LISTED: usize = 30;

pub(crate) struct Options {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) all: Vec<Choice>,
}

/// An option, and the words that a person reads in it.
pub(crate) struct Choice {
    pub(crate) id: usize,
    pub(crate) element: Element,
    pub(crate) text: String,
    /// How many options before it have the same text.
    pub(crate) namesakes_before: usize,
}

impl Options {
    pub(crate) async fn of(window: &AccessibleWindow, list: &Target, wanted: &str) -> Result<Self> {
        let mut snapshot = with_texts(window, window.subtree(list).await?).await?;
        if NameOrPath::new(wanted).name.is_path() {
            snapshot = with_branches(window, snapshot).await?;
        }
        let ids = snapshot.tree.below(0).filter(|&id| snapshot.tree[id].role.is_option()).collect();
        let options = Self::among(snapshot, ids);
        match options.snapshot.incomplete {
            // A better fit may lie in the part that was not read.
            Some(why) if !options.has_exactly(wanted) => {
                let message = format!("no option that was read has exactly that text, but {why}");
                Err(Error::new(ErrorKind::OptionNotFound, message)
                    .with_next_action("Scroll the list or type into it, then call again."))
            }
            _ => Ok(options),
        }
    }

    pub(crate) fn among(snapshot: Arc<Snapshot>, ids: Vec<usize>) -> Self {
        let tree = &snapshot.tree;
        let mut counts = HashMap::new();
        let choice = |id: usize| {
            let mut texts = tree.subtree(id).map(|it| tree[it].caption());
            let text = texts.find(|text| !text.is_empty()).unwrap_or_default().to_owned();
            let namesakes_before = *counts.entry(text.clone()).and_modify(|n| *n += 1).or_insert(0);
            Choice { id, element: tree[id].clone(), text, namesakes_before }
        };
        // Firefox's open list is itself an item, named after the chosen one.
        let holds_items = |id: usize| tree.below(id).any(|it| tree[it].role == Role::MenuItem);
        let all = ids.into_iter().filter(|&id| !holds_items(id)).map(choice).collect();
        Self { snapshot, all }
    }

    pub(crate) fn has_exactly(&self, wanted: &str) -> bool {
        self.fits(wanted).any(|(_, fit)| fit == Fit::Identical)
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.all.iter().map(|option| option.text.clone()).collect()
    }

    /// Whether any option has the text as whole words.
    pub(crate) fn may_have(&self, wanted: &str) -> bool {
        self.fits(wanted).any(|(_, fit)| fit >= Fit::Words)
    }

    /// The position of the one option that is meant.
    pub(crate) async fn find(&self, window: &AccessibleWindow, wanted: &str) -> Result<usize> {
        if self.all.is_empty() {
            let advice = "Search for the role ComboBox or List to see the lists.";
            return Err(Error::new(ErrorKind::CannotSelect, "the element has no options")
                .with_remedy(Remedy::Find, advice));
        }
        let controls = self.fits(wanted).map(|(at, fit)| {
            let mut control = Control::new(Kind::Field, fit);
            control.is_out_of_reach = self.all[at].element.is_closed();
            (at, control)
        });
        let choice = choose(controls, Usage::Press);
        let mut meant = choice.meant;
        let tree = &self.snapshot.tree;
        meant.dedup_by(|later, first| is_part_of(tree, self.all[*later].id, self.all[*first].id));
        match meant[..] {
            [only] => Ok(only),
            [] => Err(self.not_found(&choice.others)),
            _ => {
                let ids = Vec::from_iter(meant.iter().map(|&at| self.all[at].id));
                let mut candidates = list_candidates(window, &self.snapshot, &ids).await?;
                for (candidate, &at) in candidates.iter_mut().zip(&meant) {
                    candidate.name = Some(self.all[at].text.clone());
                }
                Err(Error::new(ErrorKind::Ambiguous, format!("{} options match", ids.len()))
                    .with_next_action(
                        "Call again with the whole name or the `path` of one of `candidates`, or \
                         click its element_index.",
                    )
                    .with_detail("candidates", candidates))
            }
        }
    }

    fn fits(&self, wanted: &str) -> impl Iterator<Item = (usize, Fit)> {
        let wanted = NameOrPath::new(wanted);
        self.all.iter().enumerate().filter_map(move |(at, Choice { id, text, .. })| {
            Some((at, wanted.name.fit(text).max(wanted.fit_path(&self.snapshot.tree, *id, text))?))
        })
    }

    /// The near misses come first, since a long list is cut.
    fn not_found(&self, near: &[usize]) -> Error {
        let others = (0..self.all.len()).filter(|at| !near.contains(at));
        let listed = near.iter().copied().chain(others).take(MAX_LISTED);
        Error::new(ErrorKind::OptionNotFound, "no option has that text")
            .with_next_action("Call again with one of `options`.")
            .with_detail("options", Vec::from_iter(listed.map(|at| &self.all[at].text)))
            .with_detail("options_total", self.all.len())
    }
}

/// Whether two options are one to a person, as a row and its cell are, or two cells of one row.
fn is_part_of(tree: &Tree, later: usize, first: usize) -> bool {
    match tree[later].role {
        Role::TreeItem => false,
        Role::DataItem => marked_row(tree, first).is_some_and(|row| tree.is_within(later, &row)),
        _ => tree.is_within(later, &[first]),
    }
}
