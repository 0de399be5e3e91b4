//! Setting the number of a slider or a spinner.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::focus::ask_for_focus;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::typed::Held;
use super::{Attempt, LiveElement, RealInput};
use crate::model::Chord;
use crate::platform::Action;
use crate::util::Deadline;

const MAX_PRESSES: f64 = 1000.0;
/// React gives up on a page that is changed 50 times before it has drawn once.
const MAX_BURST: f64 = 20.0;
const SLIDE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn set_number(field: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let wanted = number_for(field, value).await?;
    let (number, had_sent) =
        (|| field.window.app.number(&field.element.node), field.context.has_sent());
    let before = number().await?;
    field.ask(Action::SetNumber(wanted)).await?;
    // A page's own slider ignores it, and takes keys.
    let limit = if field.is_in_page() { SHORT_TIMEOUT } else { APPLY_TIMEOUT };
    let now = Deadline::after(limit).poll(number, |now| is_close(*now, wanted)).await?;
    if is_close(now, wanted) {
        return Ok(Attempt::done());
    }
    field.context.note_sent(had_sent || now != before);
    Ok(Attempt::Declined(not_kept(now)))
}

/// Moves a slider with the arrow keys. Each round of presses tells how far one goes.
pub(super) async fn slide(slider: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let (wanted, input) =
        (number_for(slider, value).await?, RealInput::acquire(slider.context).await?);
    let number = || slider.window.app.number(&slider.element.node);
    let (Some(start), true) = (number().await?, ask_for_focus(slider).await?) else {
        return Ok(Attempt::NotApplicable);
    };
    let (mut now, mut step) = (start, None);
    let deadline = Deadline::after(SLIDE_TIMEOUT);
    while !is_close(Some(now), wanted) && !deadline.left().is_zero() {
        let presses =
            step.map_or((wanted - now).signum(), |step: f64| (wanted - now) / step).round();
        if !(1.0..=MAX_PRESSES).contains(&presses.abs()) {
            break;
        }
        let presses = presses.clamp(-MAX_BURST, MAX_BURST);
        let key = if presses > 0.0 { Chord::RIGHT } else { Chord::LEFT };
        input.press(vec![key; presses.abs() as usize]).await?;
        let has_moved = |it: &Option<f64>| match step {
            Some(step) => is_close(*it, now + presses * step),
            None => *it != Some(now),
        };
        let Some(next) = Deadline::after(SHOW_TIMEOUT).poll(number, has_moved).await? else {
            break;
        };
        (now, step) = (next, Some((next - now) / presses));
    }
    let now = Some(now);
    match is_close(now, wanted) {
        true => Ok(Attempt::done()),
        false if deadline.left().is_zero() => {
            Err(not_kept(now).with_next_action("It moves slowly: call again to take it further."))
        }
        false => {
            Err(not_kept(now)
                .with_remedy(Remedy::Drag, "Send a number that it can take, or drag it."))
        }
    }
}

async fn number_for(field: &LiveElement<'_>, value: &str) -> Result<f64> {
    let range = field.window.app.number_range(&field.element.node).await?;
    let fits = |number: &f64| {
        number.is_finite() && range.as_ref().is_none_or(|range| range.contains(number))
    };
    value.trim().parse().ok().filter(fits).ok_or_else(|| {
        let bounds = range.map(|range| format!(" from {} to {}", range.start(), range.end()));
        let message = format!("this element takes a number{}", bounds.unwrap_or_default());
        Error::new(ErrorKind::InvalidParams, message)
    })
}

fn is_close(now: Option<f64>, wanted: f64) -> bool {
    now.is_some_and(|now| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0))
}

fn not_kept(now: Option<f64>) -> Error {
    let error = Error::new(ErrorKind::ValueNotApplied, "the element did not keep the number");
    Held(now.map(|now| now.to_string())).add_to(error)
}
