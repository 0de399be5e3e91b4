//! Where elements are on the screen.

use aipm_client::{Rect, Result};
use atspi::State;

use super::peer::{Peer, optional};
use super::protocol::{COMPONENT, Toolkit};
use crate::platform::element::{NodeId, union};
use crate::util::sync::pipelined;

/// From a toolkit's coordinates to the screen's.
#[derive(Clone, Copy, Debug)]
struct Placement {
    scale: i32,
    dx: i32,
    dy: i32,
}

/// What the toolkit calls screen extents, which are so only on X11 and not in GTK 4.
pub(super) async fn extents(peer: &Peer, object: &NodeId) -> Result<Option<Rect>> {
    const SCREEN: u32 = 0;
    const MAX_COORDINATE: u32 = 1 << 24;
    let extents: Option<(i32, i32, i32, i32)> =
        optional(peer.call(object, COMPONENT, "GetExtents", &SCREEN).await)?;
    let rect = extents
        .and_then(|(x, y, w, h)| Some(Rect { x, y, w: w.try_into().ok()?, h: h.try_into().ok()? }));
    let is_real = |it: &Rect| {
        let numbers = [it.x.unsigned_abs(), it.y.unsigned_abs(), it.w, it.h];
        it.w > 0 && it.h > 0 && numbers.iter().all(|&n| n < MAX_COORDINATE)
    };
    Ok(rect.filter(is_real))
}

pub(super) async fn rects(
    peer: &Peer,
    on_x11: bool,
    frame: &NodeId,
    window: Rect,
    objects: &[&NodeId],
) -> Result<Vec<Option<Rect>>> {
    let (placement, extents) = tokio::try_join!(
        placement(peer, on_x11, frame, window),
        pipelined(objects, |object| extents(peer, object))
    )?;
    Ok(extents.into_iter().map(|rect| Some(placement?.apply(rect?))).collect())
}

async fn placement(
    peer: &Peer,
    on_x11: bool,
    frame: &NodeId,
    window: Rect,
) -> Result<Option<Placement>> {
    let Some(mut inner) = extents(peer, frame).await? else { return Ok(None) };
    // On X11 a toolkit that draws at twice the size still counts in its own units.
    let scale = if on_x11 { ((window.w + inner.w / 4) / inner.w).clamp(1, 8) } else { 1 };
    let scaled = Placement { scale: scale as i32, dx: 0, dy: 0 };
    if on_x11 && peer.toolkit() != Toolkit::Gtk4 {
        return Ok(Some(scaled));
    }
    if peer.toolkit() == Toolkit::Gtk3 && inner.w > window.w {
        inner = without_shadow(peer, frame).await?.unwrap_or(inner);
    }
    // What remains between the two is a border, as wide on one side as on the other.
    let (outer, inner) = (window.center(), scaled.apply(inner).center());
    Ok(Some(Placement { dx: outer.x - inner.x, dy: outer.y - inner.y, ..scaled }))
}

/// A GTK 3 frame includes its shadow, which is deeper below than above. Its children fill the rest.
async fn without_shadow(peer: &Peer, frame: &NodeId) -> Result<Option<Rect>> {
    let (children, _) = peer.children(frame).await?;
    let shown = pipelined(&children, async |child| {
        let (read, rect) = tokio::try_join!(peer.read(child), extents(peer, child))?;
        Ok(rect.filter(|_| read.is_some_and(|it| it.is(State::Showing) && !it.is(State::Modal))))
    });
    Ok(shown.await?.into_iter().flatten().reduce(union))
}

impl Placement {
    fn apply(self, rect: Rect) -> Rect {
        let scale = self.scale.unsigned_abs();
        let (x, y) = (rect.x * self.scale + self.dx, rect.y * self.scale + self.dy);
        Rect { x, y, w: rect.w * scale, h: rect.h * scale }
    }
}
