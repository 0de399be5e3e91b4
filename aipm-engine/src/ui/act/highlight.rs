//! Moving the highlight of an open list or menu with the arrow keys.

use std::time::Duration;

use aipm_client::Result;
use tokio::time::Instant;

use super::RealInput;
use super::timeouts::APPLY_TIMEOUT;
use crate::model::{Chord, Element};
use crate::util::{Deadline, pipelined};

/// For how long the highlight is moved again, when the list has other items than were counted.
const CORRECTION_TIMEOUT: Duration = Duration::from_secs(6);
/// How long a key is given to move the highlight off an item that the app does not expose.
const UNSEEN_STEP_TIMEOUT: Duration = Duration::from_millis(250);

/// Says whether the highlight got there. Nothing is picked on the way.
pub(super) async fn highlight(
    input: &RealInput<'_>,
    options: &[&Element],
    to: usize,
) -> Result<bool> {
    let window = input.context.accessible().await?;
    // The focused option, or else the selected one.
    let highlighted = || async {
        let now = pipelined(options, |it| window.app.element(&it.node)).await?;
        let marks =
            |it: &Option<Element>| it.as_ref().map(|it| (it.states.focused, it.states.selected));
        let marked = now.iter().map(marks).enumerate().filter(|(_, it)| *it > Some((false, false)));
        Ok(marked.max_by_key(|&(_, marks)| marks).map(|(at, _)| at))
    };
    let deadline = Instant::now() + CORRECTION_TIMEOUT;
    for attempt in (0..).take_while(|_| Instant::now() < deadline) {
        let enabled =
            |between: &[&Element]| between.iter().filter(|it| !it.states.disabled).count();
        let start = highlighted().await?;
        let keys = match start {
            // A list may open with its focus on one option and its selection, which Enter takes, on
            // another. A move joins them.
            Some(at) if at == to && attempt == 0 && options.len() > 1 => {
                input.press(vec![if at == 0 { Chord::DOWN } else { Chord::UP }]).await?;
                let has_moved = || async { Ok(highlighted().await? != start) };
                Deadline::after(APPLY_TIMEOUT).until(has_moved).await?;
                continue;
            }
            Some(at) if at == to => return Ok(true),
            Some(at) if at < to => vec![Chord::DOWN; enabled(&options[at + 1..=to])],
            Some(at) => vec![Chord::UP; enabled(&options[to..at])],
            None => vec![Chord::DOWN],
        };
        input.press(keys).await?;
        let has_arrived =
            || async { Ok(highlighted().await?.is_some_and(|at| at == to || start.is_none())) };
        let is_unseen = start.is_none() && attempt > 0;
        let limit = if is_unseen { UNSEEN_STEP_TIMEOUT } else { APPLY_TIMEOUT };
        Deadline::after(limit).until(has_arrived).await?;
    }
    Ok(false)
}
