//! The part of a large page that is in view. No event tells of scrolling, so it is asked for anew.

use aipm_client::{Rect, Result};
use atspi::State;

use super::super::peer::Peer;
use super::objects::KeptObjects;
use crate::model::NodeId;
use crate::util::pipelined;

/// No screen shows more objects, or more rows of one list.
const MAX_IN_VIEW: usize = 4000;
const MAX_ROWS_IN_VIEW: usize = 400;
const ROWS_AT_ONCE: usize = 16;
/// A page's few outer boxes may be scrolled away, while what overflows them is in view.
const MAX_OUTER_BOXES: usize = 6;

/// A child that may be in view, or that was.
struct Candidate {
    object: NodeId,
    parent: NodeId,
    /// Where it was among its siblings, unless that has just been asked.
    index: Option<usize>,
    is_item: bool,
    may_overflow: bool,
}

impl KeptObjects {
    pub(super) async fn read_view(&mut self, peer: &Peer) -> Result<()> {
        let page = [self.page().clone()];
        let was_loading = self.has_state(&page[0], State::Busy);
        // It need not report what arrives while it loads.
        if was_loading && !peer.states(&page[0]).await?.has(State::Busy) {
            self.clear();
        }
        let small = self.read_large(peer, &page).await?;
        self.read_small(peer, &small).await?;
        let Some(view) = peer.extents(&page[0]).await? else { return Ok(()) };
        let (mut holders, mut asked) = (Vec::from(page), 0);
        while !holders.is_empty() && asked < MAX_IN_VIEW {
            let mut candidates = Vec::new();
            for holder in &holders {
                candidates.extend(self.candidates_in(peer, holder, view).await?);
            }
            asked += candidates.len();
            holders = self.refresh(peer, candidates).await?;
        }
        Ok(())
    }

    async fn candidates_in(
        &mut self,
        peer: &Peer,
        holder: &NodeId,
        view: Rect,
    ) -> Result<Vec<Candidate>> {
        let candidate = |object, index, is_item, may_overflow| Candidate {
            object,
            parent: holder.clone(),
            index,
            is_item,
            may_overflow,
        };
        let Some(list) = self.lists.get_mut(holder) else {
            let children = self.known.get(holder).map_or(&[][..], |known| &known.children);
            let (has_order, are_few) = (children.len() > 1, children.len() <= MAX_OUTER_BOXES);
            let placed = |(at, child): (usize, &NodeId)| {
                candidate(child.clone(), has_order.then_some(at), false, are_few)
            };
            return Ok(children.iter().enumerate().map(placed).collect());
        };
        let rows = rows_in_view(peer, holder, list.slots().len(), view).await?;
        let was_shown = |row: &&NodeId| {
            let accessible = self.known.get(*row).and_then(|known| known.accessible.as_ref());
            accessible.is_some_and(|it| it.is(State::Showing))
                && rows.iter().all(|(_, it)| it != *row)
        };
        let earlier = Vec::from_iter(list.slots().iter().flatten().filter(was_shown).cloned());
        if rows.iter().any(|(at, row)| list.slots()[*at].as_ref().is_some_and(|kept| kept != row)) {
            list.forget_order();
        }
        rows.iter().for_each(|(at, row)| list.fill(*at, row.clone()));
        let all = rows.into_iter().map(|(_, row)| row).chain(earlier);
        Ok(all.map(|row| candidate(row, None, true, false)).collect())
    }

    /// Brings them up to date, and gives those whose children may be in view or were.
    async fn refresh(&mut self, peer: &Peer, candidates: Vec<Candidate>) -> Result<Vec<NodeId>> {
        let now = pipelined(&candidates, async |Candidate { object, index, .. }| {
            let has_moved = async {
                let is_asked = index.is_some() && peer.quirks().hides_moves;
                Ok(is_asked && peer.index_in_parent(object).await? != *index)
            };
            tokio::try_join!(peer.states(object), has_moved)
        });
        let (now, mut holders) = (now.await?, Vec::new());
        let (mut items, mut parts, mut boxes, mut shuffled) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (candidate, (states, has_moved)) in candidates.into_iter().zip(now) {
            let Candidate { object, parent, is_item, may_overflow, .. } = candidate;
            let is_shown = states.has(State::Showing) || self.has_state(&object, State::Showing);
            if has_moved && !shuffled.contains(&parent) {
                shuffled.push(parent);
            }
            match self.known.get_mut(&object).filter(|known| !known.is_stale) {
                Some(known) => {
                    known.accessible.iter_mut().for_each(|accessible| accessible.states = states);
                    holders.extend((is_shown || may_overflow && known.is_large).then_some(object));
                }
                None if is_item => items.push(object),
                None if is_shown => parts.push(object),
                None => boxes.extend(may_overflow.then_some(object)),
            }
        }
        // What is small is read with all that it holds, and so needs no further look.
        parts.extend(shuffled);
        items.extend(self.read_large(peer, &parts).await?);
        self.read_large(peer, &boxes).await?;
        self.read_small(peer, &items).await?;
        let is_large = |object: &NodeId| self.fresh(object).is_some_and(|known| known.is_large);
        holders.extend(parts.into_iter().chain(boxes).filter(is_large));
        Ok(holders)
    }
}

/// With their indexes. The rows are taken to run from the top down.
async fn rows_in_view(
    peer: &Peer,
    list: &NodeId,
    count: usize,
    view: Rect,
) -> Result<Vec<(usize, NodeId)>> {
    let row_at = async |at: usize| {
        let Some(row) = peer.child(list, at as i32).await? else { return Ok((None, None)) };
        Ok((peer.extents(&row).await?, Some(row)))
    };
    let bottom = |rect: Rect| rect.y.saturating_add_unsigned(rect.h);
    let (mut first, mut end) = (0, count);
    while first < end {
        let middle = first.midpoint(end);
        match row_at(middle).await? {
            (Some(rect), _) if bottom(rect) <= view.y => first = middle + 1,
            _ => end = middle,
        }
    }
    let mut rows = Vec::new();
    for batch in Vec::from_iter((first..count).take(MAX_ROWS_IN_VIEW)).chunks(ROWS_AT_ONCE) {
        for (&at, (rect, row)) in batch.iter().zip(pipelined(batch, |&at| row_at(at)).await?) {
            if rect.is_some_and(|rect| rect.y >= bottom(view)) {
                return Ok(rows);
            }
            rows.extend(row.map(|row| (at, row)));
        }
    }
    Ok(rows)
}
