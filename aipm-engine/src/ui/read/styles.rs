//! Asking how a document's text is set, where that may change its meaning. Each text takes a call.

use std::collections::HashMap;

use aipm_client::Result;

use crate::model::{Format, Marker, NodeId, Role, Run, Tree};
use crate::ui::window::AccessibleWindow;
use crate::util::pipelined;

/// Of more texts than this, only those in view are asked about.
const MAX_TEXTS: usize = 1500;

/// The runs of those of `ids` that are words of a document. `texts` has those that are in no name.
pub(super) async fn read_runs(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
    texts: &HashMap<usize, String>,
) -> Result<HashMap<usize, Vec<Run>>> {
    let words = |&id: &usize| {
        let element = &tree[id];
        let label =
            Some(&element.label).filter(|_| element.traits.text_run && element.children.is_empty());
        let words = texts.get(&id).or(label).filter(|it| it.contains(char::is_alphanumeric))?;
        let is_prose = !element.role.shows_value() && !element.traits.sheet_cell;
        let is_in_document = tree.above(id).any(|it| tree[it].role == Role::Document);
        (is_prose && is_in_document && tree.style_of(id).is_none())
            .then(|| (id, words.chars().count()))
    };
    let mut asked = Vec::from_iter(ids.iter().filter_map(words));
    if asked.len() > MAX_TEXTS {
        asked.retain(|&(id, _)| tree[id].is_shown());
    }
    let runs = pipelined(&asked, |&(id, length)| window.app.runs(&tree[id].node, length)).await?;
    Ok(asked.into_iter().map(|(id, _)| id).zip(runs).collect())
}

/// The lines of paragraphs that are in no tree.
pub(super) async fn marked_paragraphs(
    window: &AccessibleWindow,
    paragraphs: Vec<(NodeId, String)>,
) -> Result<Vec<String>> {
    let are_few = paragraphs.len() <= MAX_TEXTS;
    let marked = pipelined(&paragraphs, async |(node, text)| {
        let runs =
            if are_few { window.app.runs(node, text.chars().count()).await? } else { Vec::new() };
        let (mut marker, mut line) = (Marker::default(), String::new());
        pieces(text, 0, &runs).for_each(|(piece, format)| marker.push(&mut line, piece, format));
        Ok(line)
    });
    let marked = marked.await?;
    let lines = marked.iter().flat_map(|text| text.lines()).map(str::trim_end);
    Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

/// A part of a text, which begins at the character `start` of it, run by run.
pub(super) fn pieces<'a>(
    mut part: &'a str,
    mut start: usize,
    runs: &'a [Run],
) -> impl Iterator<Item = (&'a str, Format)> {
    std::iter::from_fn(move || {
        let run = runs.iter().find(|run| run.end > start);
        let end = run.and_then(|run| part.char_indices().nth(run.end - start));
        let piece;
        (piece, part) = part.split_at(end.map_or(part.len(), |(at, _)| at));
        start = run.map_or(start, |run| run.end);
        (!piece.is_empty()).then(|| (piece, run.map(|run| run.format).unwrap_or_default()))
    })
}
