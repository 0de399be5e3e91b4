//! The rows of a drop-down that is open, wherever in the window they are drawn.

use std::collections::HashSet;
use std::time::Duration;

use aipm_client::Result;

use super::{LiveElement, Located};
use crate::model::{NodeId, Role, Tree};
use crate::platform::Scope;
use crate::ui::read::with_texts;
use crate::ui::select::{Choice, Options};
use crate::util::Deadline;

const FILL_PAUSE: Duration = Duration::from_millis(60);
/// A list fills in steps, and has ended when it has held still for this many pauses.
const STILL_PAUSES: usize = 3;

pub(super) struct OpenList<'a> {
    control: &'a LiveElement<'a>,
    /// What showed without it.
    others: HashSet<NodeId>,
    /// Whether a page's script draws it, and not the toolkit or the browser.
    pub(super) is_scripted: bool,
}

impl<'a> OpenList<'a> {
    /// To call before it is opened.
    pub(super) async fn of(control: &'a LiveElement<'a>, located: &Located<'_>) -> Result<Self> {
        let (tree, id) = (located.tree(), located.id);
        let is_scripted =
            tree.page_of(id).is_some() && tree.below(id).all(|it| tree[it].role != Role::MenuItem);
        let was_open = tree[id].states.expanded;
        let named = match was_open && is_scripted {
            true => control.window.app.list_of(&tree[id].node).await?,
            false => None,
        };
        // The rows that show may lie beside the list that is named.
        let holder = named
            .and_then(|node| tree.position(&node))
            .map(|list| tree[list].parent.filter(|&it| !tree.is_within(id, &[it])).unwrap_or(list));
        let is_its_own = |it: usize| {
            tree.is_within(it, &[id, holder.unwrap_or(id)])
                || tree.popup_of(it).is_some()
                || holder.is_none()
                    && is_scripted
                    && tree[it].role == Role::ListItem
                    && tree[it].traits.selectable
        };
        let others = tree.ids().filter(|&it| !(tree[it].is_closed() || was_open && is_its_own(it)));
        Ok(Self { control, others: others.map(|it| tree[it].node.clone()).collect(), is_scripted })
    }

    /// The rows, once they have `wanted` or hold still with other texts than they had `before`.
    pub(super) async fn once_filled(
        &self,
        wanted: &str,
        before: &[String],
        limit: Duration,
    ) -> Result<Options> {
        let (mut last, mut pauses) = (Vec::new(), 0);
        let is_filled = |rows: &Options| {
            let texts = rows.texts();
            pauses = if texts == last { pauses + 1 } else { 0 };
            let is_new = texts != before && texts.iter().any(|text| !text.is_empty());
            last = texts;
            // A page may add its copies for screen readers before the rows that take clicks.
            let is_unseen_copy = |row: &Choice| {
                !row.element.is_shown() && rows.snapshot.tree.may_be_stand_in(row.id)
            };
            (is_new && pauses >= STILL_PAUSES || rows.has_exactly(wanted))
                && !rows.all.iter().all(is_unseen_copy)
        };
        Deadline::after(limit).every(FILL_PAUSE).poll(|| self.rows(wanted), is_filled).await
    }

    pub(super) async fn rows(&self, wanted: &str) -> Result<Options> {
        let window = self.control.window;
        let mut snapshot = window.snapshot(Scope::Window).await?;
        if self.is_scripted {
            snapshot = with_texts(window, snapshot).await?;
        }
        let tree = &snapshot.tree;
        let is_new = |&id: &usize| !tree[id].is_closed() && !self.others.contains(&tree[id].node);
        let new = Vec::from_iter(tree.below(0).filter(is_new));
        let rows = Vec::from_iter(new.iter().copied().filter(|&id| is_row(tree, id)));
        if !self.is_scripted {
            let own = self.own_options(tree, &rows).await?;
            return Ok(Options::among(snapshot.clone(), own.unwrap_or(rows)));
        }
        let is_plain_row = |&id: &usize| {
            tree[id].role == Role::Text
                && tree.page_of(id).is_some()
                && tree.below(id).all(|it| tree[it].role != Role::Text)
                && !tree.above(id).any(|it| {
                    rows.contains(&it) || tree[it].drops_down() || tree[it].traits.editable
                })
        };
        let mut plain = Vec::from_iter(new.iter().copied().filter(is_plain_row));
        if rows.is_empty() {
            let is_bare_button = |&id: &usize| {
                tree[id].role == Role::Button
                    && tree.page_of(id).is_some()
                    && !tree.below(id).any(|it| plain.contains(&it))
            };
            plain.extend(Vec::from_iter(new.iter().copied().filter(is_bare_button)));
        }
        let plain = Options::among(snapshot.clone(), plain);
        let rows = Options::among(snapshot.clone(), rows);
        // Options that are also there as plain texts are copies for screen readers.
        let are_copies = rows.all.iter().all(|row| plain.has_exactly(&row.text));
        let is_plain = are_copies || plain.has_exactly(wanted) && !rows.has_exactly(wanted);
        Ok(if is_plain { plain } else { rows })
    }

    /// The options inside the control, if those are what has opened.
    async fn own_options(&self, tree: &Tree, new: &[usize]) -> Result<Option<Vec<usize>>> {
        let inside =
            tree.position(&self.control.element.node).into_iter().flat_map(|id| tree.below(id));
        let own = Vec::from_iter(inside.filter(|&id| tree[id].role.is_option()));
        // Not every app says that its list is open, but then the list has a place.
        let holder = own.first().and_then(|&id| tree[id].parent).map(|id| &tree[id]);
        let are_open = own.iter().any(|id| new.contains(id))
            || match holder.filter(|holder| holder.role == Role::List) {
                Some(holder) => self.control.window.app.own_rect(&holder.node).await?.is_some(),
                None => false,
            };
        Ok(are_open.then_some(own))
    }
}

fn is_row(tree: &Tree, id: usize) -> bool {
    match tree[id].role {
        Role::MenuItem | Role::TreeItem => true,
        // A page also makes lists of a group's heading and its options.
        Role::ListItem => {
            tree.page_of(id).is_none()
                || tree[id].traits.selectable
                || !tree.below(id).any(|it| tree[it].role.is_option())
                    && tree.siblings(id).0.iter().any(|&it| tree[it].traits.selectable)
        }
        Role::DataItem => tree.popup_of(id).is_some(),
        _ => false,
    }
}
