//! Reading terminals that have a history.

use std::mem::take;

use aipm_client::Result;
use aipm_client::api::{ReadWindow, WindowText};

use super::excerpt::Excerpt;
use super::grep::Grep;
use super::state::Call;
use crate::platform::{Job, Panes, Reach, Terminal, Transcript};
use crate::policy::terminal_choice::Target;
use crate::terminal::{Place, Places};
use crate::util::joined;

const DROPPED: &str = "Earlier lines may have left the history.";
const MISSED: &str = "The text does not line up with `since`: lines may have passed unseen.";
const ENDED: &str = "These are the lines of a command that has ended. What the window has shown since cannot be read.";
pub(super) const OUTLIVED: &str =
    "The command left a program running, whose later output cannot be read.";

/// What a request wants of one terminal.
#[derive(Default)]
struct Part {
    lines: Vec<String>,
    /// With `since`, how many earlier lines have scrolled away and been replaced. `None` is a reset.
    change: Option<(usize, usize)>,
    note: Option<&'static str>,
    place: Place,
    job: Option<Job>,
    is_outlived: bool,
}

pub(super) async fn read(
    call: &Call,
    target: Target,
    request: &ReadWindow,
    grep: Option<Grep>,
) -> Result<WindowText> {
    let Target { hwnd, window, panes, fitting } = target;
    window.iter().for_each(|choice| call.desktop.note_shown(&choice.window));
    let earlier = request.since.as_ref().and_then(|it| call.terminal_cursors.recall(hwnd, it));
    let mut excerpt = Excerpt::new(request, grep, true);
    let mut parts = Vec::new();
    for terminal in &panes.shown {
        let place = earlier.as_ref().and_then(|places| places.of(terminal.id));
        let mut part = read_part(call, terminal, request, place).await?;
        let heading = (panes.shown.len() > 1).then(|| heading(terminal));
        excerpt.add(heading, take(&mut part.lines), part.change.is_some()).await?;
        parts.push(part);
    }

    let mut reply = excerpt.finish(None);
    if let ([Part { change: Some((scrolled, replaced)), .. }], None) = (&parts[..], reply.matches) {
        (reply.scrolled, reply.replaced) = (*scrolled as u64, *replaced as u64);
    }
    let first = panes.shown.first();
    let missing = parts.iter().find_map(|part| part.note);
    reply.source = first.map(|terminal| terminal.kind);
    reply.exit_code = parts.first().and_then(|part| part.job?.exit_code());
    reply.reset = request.since.is_some() && parts.iter().any(|part| part.change.is_none());
    reply.hwnd = (fitting > 1).then_some(hwnd);
    reply.note = joined([
        (fitting > 1).then(|| format!("{fitting} match; this is the topmost or the latest.")),
        (window.is_some() && first.is_some_and(Terminal::has_ended)).then(|| ENDED.to_owned()),
        missing.map(str::to_owned),
        parts.iter().any(|part| part.is_outlived).then(|| OUTLIVED.to_owned()),
        ended_note(&panes).filter(|_| missing.is_some() || reply.reset),
    ]);
    let places = panes.shown.iter().zip(parts).map(|(terminal, part)| (terminal.id, part.place));
    reply.cursor = Some(call.terminal_cursors.keep(hwnd, Places(places.collect())));
    Ok(reply)
}

async fn read_part(
    call: &Call,
    terminal: &Terminal,
    request: &ReadWindow,
    earlier: Option<&Place>,
) -> Result<Part> {
    let is_all_new = request.since.as_ref().is_some_and(|since| call.began_after(terminal, since));
    let wants_history = request.tail.is_some() || request.grep.is_some() || is_all_new;
    let reach = if wants_history { Reach::ALL } else { terminal.reach_for_a_place() };
    let text = terminal.source.read(earlier.map_or(reach, Place::reach)).await?;
    let Transcript { job, is_outlived, .. } = text;
    let part = match earlier {
        Some(place) => since(place, text),
        None => whole(text, wants_history, request.tail.filter(|_| request.grep.is_none())),
    };
    Ok(Part { job, is_outlived, ..part })
}

/// For a reply that lacks lines which a run may still have.
pub(super) fn ended_note(panes: &Panes) -> Option<String> {
    let hwnd = panes.ended.as_ref()?.hwnd;
    Some(format!("The lines of the last `aipm run` here are at hwnd {hwnd}."))
}

fn heading(Terminal { title, hwnd, id, .. }: &Terminal) -> String {
    if hwnd.0 == *id {
        format!("[pane {title:?}, hwnd {hwnd}]")
    } else {
        format!("[pane {title:?}]")
    }
}

fn whole(mut text: Transcript, wants_history: bool, tail: Option<u32>) -> Part {
    let place = Place::end_of(&text);
    if !wants_history {
        return Part { lines: text.shown().to_vec(), place, ..Part::default() };
    }
    let mut lines = text.lines.split_off(text.cleared);
    lines.extend(text.cover.unwrap_or_default());
    let is_short = tail.is_none_or(|tail| lines.len() < tail as usize);
    let note = (text.has_dropped && is_short).then_some(DROPPED);
    Part { lines, note, place, ..Part::default() }
}

fn since(earlier: &Place, mut text: Transcript) -> Part {
    let diff = earlier.compare(&text);
    let place = earlier.moved(&text, &diff, usize::MAX);
    let (own, in_view) =
        (text.lines.len(), earlier.lines_in_view(&text).filter(|_| diff.is_complete));
    let (start, screen) = if text.cover.is_some() { (own, own) } else { (diff.start, text.screen) };
    text.lines.extend(text.cover.unwrap_or_default());
    let first_new = diff.lines.first().copied().unwrap_or(text.lines.len());
    let change = in_view.zip(first_new.checked_sub(start)).map(|(in_view, kept)| {
        (screen.saturating_sub(start).min(kept), in_view.saturating_sub(kept))
    });
    // After a reset the text must hold the whole screen.
    let lines =
        text.lines.split_off(if change.is_some() { first_new } else { first_new.min(screen) });
    Part { lines, change, note: (!diff.is_complete).then_some(MISSED), place, ..Part::default() }
}
