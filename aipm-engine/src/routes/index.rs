//! What the engine says of itself.

use std::collections::HashSet;

use aipm_client::Result;
use aipm_client::api::{self, ForgePilot, GetForgePilot, Index, RouteMatches, Update};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::route::Route;
use crate::services::{Call, health};
use crate::util::ENGINE_NAME;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_MATCHES: usize = 5;
const COMMON_WORDS: [&str; 14] = [
    "and", "the", "for", "with", "what", "that", "has", "its", "uma", "que", "para", "com", "por",
    "dos",
];

pub(super) async fn describe(call: &Call, table: &[Route]) -> Index {
    let (executor, warnings) = health::examine(call).await;
    make!(Index {
        name: ENGINE_NAME.to_owned(),
        version: VERSION.to_owned(),
        status: "ok".to_owned(),
        update: make!(Update { enabled: false, current: VERSION.to_owned() }),
        executor,
        warnings,
        capabilities: table.iter().flat_map(|route| route.capabilities.clone()).collect::<Vec<_>>(),
        routes: table.iter().map(entry).collect::<Vec<_>>(),
    })
}

pub(super) fn find_routes(table: &[Route], intent: &str) -> RouteMatches {
    let routes: Vec<_> = best_for(table, intent).into_iter().map(entry).collect();
    let next_action = match routes.is_empty() {
        true => "Nothing fits. Try other words: a verb and a thing, such as `wait file`.",
        false => "Call the first one that fits, through its tool.",
    };
    make!(RouteMatches { routes, next_action: next_action.to_owned() })
}

pub(super) async fn forgepilot(_: Call, _: GetForgePilot) -> Result<ForgePilot> {
    Ok(make!(ForgePilot { installed: false, running: false, port_responding: false }))
}

pub(super) fn best_for<'a>(table: &'a [Route], intent: &str) -> Vec<&'a Route> {
    let wanted = stems(intent);
    let score = |route: &Route| {
        stems(&[route.path, route.tool, route.does, route.words].join(" "))
            .intersection(&wanted)
            .count()
    };
    let mut scored: Vec<_> =
        table.iter().map(|route| (score(route), route)).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().take(MAX_MATCHES).map(|(_, route)| route).collect()
}

/// The first five letters of each word, without accents, so that `arrastar` meets `arrasta`.
fn stems(text: &str) -> HashSet<String> {
    let plain: String =
        text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect();
    let words = plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 2 && !COMMON_WORDS.contains(word));
    words.map(|word| word.chars().take(5).collect()).collect()
}

fn entry(route: &Route) -> api::Route {
    make!(api::Route {
        route: format!("{} {}", route.method.as_str(), route.path),
        tool: Some(route.tool.to_owned()).filter(|tool| !tool.is_empty()),
        does: route.does,
        params: route.parameters.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(),
    })
}
