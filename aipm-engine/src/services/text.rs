//! Reading a window's text.

use std::collections::HashSet;
use std::sync::Arc;

use aipm_client::Result;
use aipm_client::api::{ReadWindow, TextSource, WindowText};

use super::excerpt::Excerpt;
use super::grep::Grep;
use super::state::Call;
use super::terminal_text;
use crate::model::Tree;
use crate::platform::{Kept, Scope, Snapshot};
use crate::policy::terminal_choice::Target;
use crate::policy::window_choice::{self, Reading};
use crate::terminal::{Fingerprint, TextChange};
use crate::ui::{
    self, AccessibleWindow, CellRange, Looks, hand_over, read_all_pages, snapshot_of_range,
};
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
    let (mut read, snapshot) = match range {
        Some(range) => {
            let snapshot = snapshot_of_range(&window, &range).await?;
            (ui::WindowText::of_lines(range.lines(&snapshot.tree)), snapshot)
        }
        None => read_lines(&window, &request, grep.as_ref()).await?,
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

async fn read_lines(
    window: &AccessibleWindow,
    request: &ReadWindow,
    grep: Option<&Grep>,
) -> Result<(ui::WindowText, Arc<Snapshot>)> {
    let wants_end = request.tail.is_some() || request.since.is_some();
    let keep = if wants_end { Keep::End } else { Keep::Start };
    let wants_all =
        wants_end || grep.is_none() && request.max_chars > Some(ReadWindow::DEFAULT_MAX_CHARS);
    let mut looks = Looks::new(window, Scope::Text, !wants_all);
    loop {
        let snapshot = looks.next().await?;
        let mut text = read_all_pages(window, &snapshot, keep).await?;
        if request.main == Some(true) {
            text.keep_main(window, &snapshot.tree).await?;
        }
        let Some(kept) = snapshot.kept else { return Ok((text, snapshot)) };
        if kept != Kept::Whole && grep.is_none() && !wants_all {
            begin_at_view(&snapshot.tree, &mut text);
        }
        let given = blocks_given(&text, request, grep).await?;
        let is_in_view = given.iter().any(|&id| snapshot.tree[id].is_shown());
        if looks.will_do(&snapshot, &given, is_in_view).await? {
            return Ok((text, snapshot));
        }
    }
}

/// Of a page that is not all read, the start would leave no room for what the person is looking at.
fn begin_at_view(tree: &Tree, text: &mut ui::WindowText) {
    let is_in_page = |id: usize| tree.page_of(id).is_some();
    let is_row_in_view = |&id: &usize| is_in_page(id) && tree[id].is_shown();
    // A bar that stays at the top of the page comes before what has scrolled away.
    let end = text.blocks.iter().rposition(is_row_in_view).unwrap_or(0);
    text.retain(|at, id| at > end || tree[id].is_shown());
}

/// The elements whose lines a reply will hold, or will say to be unchanged.
async fn blocks_given(
    text: &ui::WindowText,
    request: &ReadWindow,
    grep: Option<&Grep>,
) -> Result<Vec<usize>> {
    if request.since.is_some() {
        return Ok(text.blocks.clone());
    }
    let mut excerpt = Excerpt::new(request, grep.cloned(), false);
    excerpt.add(None, text.lines.clone(), false).await?;
    let reply = excerpt.finish(None).text;
    let given: HashSet<_> = reply.lines().collect();
    let lines = text.lines.iter().zip(&text.blocks);
    Ok(lines.filter(|(line, _)| given.contains(line.as_str())).map(|(_, &id)| id).collect())
}
