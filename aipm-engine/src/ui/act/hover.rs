//! Resting the pointer on an element, to learn its tooltip.

use aipm_client::Result;

use super::aim::reach;
use super::pointer::hover_at;
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::util::clip;

const MAX_TOOLTIP_CHARS: usize = 500;

pub(super) async fn hover(live: &LiveElement<'_>) -> Result<Attempt> {
    let (input, located) = (RealInput::acquire(live.context).await?, live.locate().await?);
    hover_at(&input, reach(&input, &located).await?).await?;
    // A wrapper's tooltip shows over what it holds.
    let tree = located.tree();
    let wrappers = tree.above(located.id).take_while(|&id| tree[id].children.len() == 1);
    for id in [located.id].into_iter().chain(wrappers) {
        if let Some(text) = live.window.app.description(&tree[id].node).await? {
            let tooltip = Some(clip(&text, MAX_TOOLTIP_CHARS));
            return Ok(Attempt::Done(Outcome { tooltip, ..Outcome::default() }));
        }
    }
    Ok(Attempt::done())
}
