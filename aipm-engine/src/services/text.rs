//! Reading a window's text.

use aipm_client::Result;
use aipm_client::api::{ReadWindow, TextSource, WindowText};

use super::excerpt::Excerpt;
use super::grep::Grep;
use super::state::Call;
use super::terminal_text;
use crate::platform::Scope;
use crate::policy::terminal_choice::Target;
use crate::policy::window_choice::{self, Reading};
use crate::terminal::{Fingerprint, TextChange};
use crate::ui::{self, CellRange, hand_over, read_text, snapshot_of_range};
use crate::util::{Keep, joined};

const ONLY_SCREEN: &str = "Only this terminal's screen can be read. For its history, the person must use `aipm run` or tmux.";

pub(crate) async fn read(call: Call, request: ReadWindow) -> Result<WindowText> {
    let range = request.range.as_deref().map(CellRange::parse).transpose()?;
    let grep = Grep::of(&request).await?;
    let target = call.target(&request.window).await?;
    let has_history = target.has_history();
    let (choice, panes) = match target {
        Target { window: Some(choice), panes, .. } if !has_history || range.is_some() => {
            (choice, panes)
        }
        target => return terminal_text::read(&call, target, &request, grep).await,
    };
    let Reading { window, hwnd, note } =
        window_choice::open(&call.desktop, &request.window, choice).await?;
    let wants_end = request.tail.is_some() || request.since.is_some();
    let (mut read, snapshot) = match range {
        Some(range) => {
            let snapshot = snapshot_of_range(&window, &range).await?;
            (ui::WindowText::of_lines(range.lines(&snapshot.tree)), snapshot)
        }
        None => {
            let snapshot = window.snapshot(Scope::Text).await?;
            let keep = if wants_end { Keep::End } else { Keep::Start };
            (read_text(&window, &snapshot, keep).await?, snapshot)
        }
    };
    let fingerprint = Fingerprint::of(&read.lines);
    let earlier =
        request.since.as_ref().and_then(|cursor| call.text_cursors.recall(window.hwnd(), cursor));
    let change = earlier.and_then(|earlier| earlier.change_to(&fingerprint));
    if let Some(change) = &change {
        read.lines = read.lines.drain(change.fresh.clone()).collect();
    }
    let reset = request.since.is_some() && change.is_none();
    let misses_history = read.is_terminal && grep.is_some();
    let note = joined([
        note,
        hand_over(&call.desktop, &window, &snapshot.tree).await?,
        misses_history.then(|| ONLY_SCREEN.to_owned()),
        terminal_text::ended_note(&panes).filter(|_| misses_history || reset),
    ]);

    let mut excerpt = Excerpt::new(&request, grep, read.is_terminal);
    excerpt.add(None, read.lines, change.is_some()).await?;
    let mut reply =
        excerpt.finish(read.incomplete.map(|why| format!("Some text is missing: {why}.")));
    let change = change.filter(|_| reply.matches.is_none());
    let count = |lines: fn(&TextChange) -> usize| change.as_ref().map_or(0, lines) as u64;
    (reply.scrolled, reply.replaced, reply.below) =
        (count(|it| it.scrolled), count(|it| it.replaced), count(|it| it.below));
    reply.source = read.is_terminal.then_some(TextSource::Screen);
    reply.cursor = Some(call.text_cursors.keep(window.hwnd(), fingerprint));
    (reply.reset, reply.hwnd, reply.note) = (reset, hwnd, note);
    Ok(reply)
}
