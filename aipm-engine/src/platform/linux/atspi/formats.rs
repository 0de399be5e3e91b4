//! How the runs of a text are set. Each toolkit has its own words for that.

use std::collections::HashMap;

use aipm_client::Result;

use super::peer::{Peer, optional};
use super::protocol::TEXT;
use crate::model::{Format, NodeId, Run, Style};

/// Each takes a call.
const MAX_RUNS: usize = 48;

/// The runs of the first `length` characters of an object's text, or of as many as it tells.
pub(super) async fn runs(peer: &Peer, object: &NodeId, length: usize) -> Result<Vec<Run>> {
    const WITH_DEFAULTS: bool = true;
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < length && runs.len() < MAX_RUNS {
        let question = (start as i32, WITH_DEFAULTS);
        let run: Option<(HashMap<String, String>, i32, i32)> =
            optional(peer.call(object, TEXT, "GetAttributeRun", &question).await)?;
        let Some((attributes, _, end)) = run else { break };
        let Some(end) = usize::try_from(end).ok().filter(|&end| end > start) else { break };
        runs.push(Run { end, format: format(&attributes) });
        start = end;
    }
    Ok(runs)
}

fn format(attributes: &HashMap<String, String>) -> Format {
    let value = |name: &str| attributes.get(name).map(String::as_str);
    let number =
        |text: &str| text.trim_end_matches(|c: char| !c.is_ascii_digit()).parse::<f32>().ok();
    let position = ["text-position", "vertical-align", "rise"].into_iter().find_map(|name| {
        match value(name)? {
            "super" => Some(Style::Raised),
            "sub" => Some(Style::Lowered),
            height => number(height)
                .filter(|&height| height != 0.0)
                .map(|height| if height > 0.0 { Style::Raised } else { Style::Lowered }),
        }
    });
    let mut lines = ["strikethrough", "text-line-through-style"].into_iter().filter_map(value);
    let is_struck = lines.any(|line| !matches!(line, "false" | "none" | "0" | ""));
    Format {
        style: is_struck.then_some(Style::Struck).or(position),
        size: value("size").and_then(number),
    }
}
