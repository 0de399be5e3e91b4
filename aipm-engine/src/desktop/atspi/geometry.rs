//! Where elements are on the screen.

use aipm_client::{Rect, Result};
use atspi::State;

use super::app::{App, optional, pipelined};
use super::raw::{COMPONENT, Object, Toolkit};
use super::surface::{Surface, Target};
use super::walk::Snapshot;
use crate::ui::{Presence, union};

/// From a toolkit's coordinates to the screen's.
#[derive(Clone, Copy, Debug)]
struct Placement {
    scale: i32,
    dx: i32,
    dy: i32,
}

impl App {
    /// What the toolkit calls screen extents, which are so only on X11 and not in GTK 4.
    pub(super) async fn extents(&self, object: &Object) -> Result<Option<Rect>> {
        const SCREEN: u32 = 0;
        const FAR: u32 = 1 << 24;
        let extents: Option<(i32, i32, i32, i32)> =
            optional(self.call(object, COMPONENT, "GetExtents", &SCREEN).await)?;
        let rect = extents.and_then(|(x, y, w, h)| {
            Some(Rect { x, y, w: w.try_into().ok()?, h: h.try_into().ok()? })
        });
        let is_real = |it: &Rect| {
            it.w > 0
                && it.h > 0
                && [it.x.unsigned_abs(), it.y.unsigned_abs(), it.w, it.h].iter().all(|&n| n < FAR)
        };
        Ok(rect.filter(is_real))
    }
}

impl Surface {
    /// The places of elements. `None` for one that has none, and where the window's is unknown.
    pub(crate) async fn rects(
        &self,
        snapshot: &Snapshot,
        ids: &[usize],
    ) -> Result<Vec<Option<Rect>>> {
        let extents = pipelined(ids, async |&id| match snapshot.tree[id].presence {
            Presence::Closed => Ok(None),
            _ => self.app.extents(&snapshot.raws[id].object).await,
        });
        let (placement, extents) = tokio::try_join!(self.placement(), extents)?;
        Ok(extents.into_iter().map(|rect| Some(placement?.apply(rect?))).collect())
    }

    pub(crate) async fn rect(&self, target: &Target) -> Result<Option<Rect>> {
        let (placement, rect) =
            tokio::try_join!(self.placement(), self.app.extents(&target.raw.object))?;
        let rect = rect.filter(|_| target.element.presence != Presence::Closed);
        Ok(placement.zip(rect).map(|(placement, rect)| placement.apply(rect)))
    }

    async fn placement(&self) -> Result<Option<Placement>> {
        let Some(window) = self.window.rect else { return Ok(None) };
        let Some(mut frame) = self.app.extents(&self.frame).await? else { return Ok(None) };
        // On X11 a toolkit that draws at twice the size still counts in its own units.
        let scale = if self.on_x11 { ((window.w + frame.w / 4) / frame.w).clamp(1, 8) } else { 1 };
        if self.on_x11 && self.app.toolkit() != Toolkit::Gtk4 {
            return Ok(Some(Placement { scale: scale as i32, dx: 0, dy: 0 }));
        }
        if self.app.toolkit() == Toolkit::Gtk3 && frame.w > window.w {
            frame = self.without_shadow().await?.unwrap_or(frame);
        }
        // What remains between the two is a border, as wide on one side as on the other.
        let (outer, inner) = (
            window.center(),
            Placement { scale: scale as i32, dx: 0, dy: 0 }.apply(frame).center(),
        );
        Ok(Some(Placement { scale: scale as i32, dx: outer.x - inner.x, dy: outer.y - inner.y }))
    }

    /// A GTK 3 frame includes its shadow, which is deeper below than above. Its children fill the rest.
    async fn without_shadow(&self) -> Result<Option<Rect>> {
        let (children, _) = self.app.children(&self.frame).await?;
        let shown = pipelined(&children, async |child| {
            let (raw, rect) = tokio::try_join!(self.app.read(child), self.app.extents(child))?;
            Ok(rect
                .filter(|_| raw.is_some_and(|raw| raw.is(State::Showing) && !raw.is(State::Modal))))
        });
        Ok(shown.await?.into_iter().flatten().reduce(union))
    }
}

impl Placement {
    fn apply(self, rect: Rect) -> Rect {
        let scale = self.scale.unsigned_abs();
        let (x, y) = (rect.x * self.scale + self.dx, rect.y * self.scale + self.dy);
        Rect { x, y, w: rect.w * scale, h: rect.h * scale }
    }
}
