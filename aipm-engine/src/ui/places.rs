//! Where elements are on the screen.

use aipm_client::api::Node;
use aipm_client::{Point, Rect, Result};

use super::view::{Limits, View, node};
use super::window::AccessibleWindow;
use crate::platform::{Element, Presence, Scope};

impl AccessibleWindow {
    /// `None` for an element that has no place, and where the window's is unknown.
    pub(super) async fn rects(&self, elements: &[&Element]) -> Result<Vec<Option<Rect>>> {
        let is_open = |element: &Element| element.presence != Presence::Closed;
        let nodes: Vec<_> = elements.iter().filter(|it| is_open(it)).map(|it| &it.node).collect();
        let mut rects = match self.window.rect {
            Some(window) if !nodes.is_empty() => {
                self.app.rects(&self.frame, window, &nodes).await?
            }
            _ => Vec::new(),
        }
        .into_iter();
        Ok(elements.iter().map(|it| if is_open(it) { rects.next()? } else { None }).collect())
    }

    /// By the elements' own places, since toolkits disagree on what is at a point.
    pub(crate) async fn element_at(&self, point: Point) -> Result<Option<(Node, Rect)>> {
        if !self.window.rect.is_some_and(|window| window.contains(point)) {
            return Ok(None);
        }
        let tree = &self.with_texts(self.snapshot(Scope::Window).await?).await?.tree;
        let ids = View::of(tree, Limits::NONE, false).ids();
        let elements = ids.into_iter().skip(1).map(|id| &tree[id]);
        let shown: Vec<_> = elements.filter(|it| it.presence == Presence::Shown).collect();
        let placed = shown.iter().zip(self.rects(&shown).await?);
        let hits =
            placed.filter_map(|(&it, rect)| Some((it, rect.filter(|it| it.contains(point))?)));
        // Of equally small ones the last, which lies inside or on top of the others.
        let smallest = hits.rev().min_by_key(|(_, rect)| u64::from(rect.w) * u64::from(rect.h));
        let index = |it: &Element| Some(self.indexes(tree, &[tree.position(&it.node)?])[0]);
        Ok(smallest.and_then(|(element, rect)| Some((node(element, index(element)?, None), rect))))
    }
}
