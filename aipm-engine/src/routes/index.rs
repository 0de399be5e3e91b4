//! What the engine says of itself.

use std::collections::HashSet;

use aipm_client::Result;
use aipm_client::api::{
    self, Executor, FindRoutes, ForgePilot, GetForgePilot, GetIndex, Index, RouteMatches, Update,
    Warning,
};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Route, TABLE};
use crate::NAME;
use crate::state::Call;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MOST_MATCHES: usize = 5;
const COMMON_WORDS: [&str; 14] = [
    "and", "the", "for", "with", "what", "that", "has", "its", "uma", "que", "para", "com", "por",
    "dos",
];

pub(super) async fn describe(call: Call, _: GetIndex) -> Result<Index> {
    let checks = call.desktop.checks().await;
    let [windows, accessibility, real_input] = checks.each_ref().map(|check| check.outcome.is_ok());
    // Without windows the rest fails for the same reason, and once is enough.
    let failed = checks.iter().take(if windows { checks.len() } else { 1 }).filter_map(|check| {
        let error = check.outcome.as_ref().err()?;
        let code = format!("no_{}", check.what.replace(' ', "_"));
        Some(make!(Warning { code, message: error.message(), next_action: error.next_action() }))
    });
    let actions_off = (!call.settings().actions_on()).then(|| {
        make!(Warning {
            code: "actions_off",
            message: "reading works, but actions are off",
            next_action: "To act, ask the person to run `aipm actions on` and `aipm allow APP`.",
        })
    });
    Ok(make!(Index {
        name: NAME.to_owned(),
        version: VERSION.to_owned(),
        status: "ok".to_owned(),
        update: make!(Update { enabled: false, current: VERSION.to_owned() }),
        executor: make!(Executor { accessibility, real_input }),
        warnings: failed.chain(actions_off).collect::<Vec<_>>(),
        capabilities: TABLE.iter().flat_map(|route| route.capabilities.clone()).collect::<Vec<_>>(),
        routes: TABLE.iter().map(entry).collect::<Vec<_>>(),
    }))
}

pub(super) async fn find_routes(_: Call, request: FindRoutes) -> Result<RouteMatches> {
    let routes: Vec<_> = best_for(&request.intent).into_iter().map(entry).collect();
    let next_action = match routes.is_empty() {
        true => "Nothing fits. Try other words: a verb and a thing, such as `wait file`.",
        false => "Call the first one that fits, through its tool.",
    };
    Ok(make!(RouteMatches { routes, next_action: next_action.to_owned() }))
}

pub(super) async fn forgepilot(_: Call, _: GetForgePilot) -> Result<ForgePilot> {
    Ok(make!(ForgePilot { installed: false, running: false, port_responding: false }))
}

fn best_for(intent: &str) -> Vec<&'static Route> {
    let wanted = stems(intent);
    let score = |route: &Route| {
        stems(&[route.path, route.tool, route.does, route.words].join(" "))
            .intersection(&wanted)
            .count()
    };
    let mut scored: Vec<_> =
        TABLE.iter().map(|route| (score(route), route)).filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().take(MOST_MATCHES).map(|(_, route)| route).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_routes_in_both_languages() {
        for (intent, path) in [
            ("arrastando um item", "/ui/drag"),
            ("ESPERAR o arquivo terminar", "/wait"),
            ("arvore da janela", "/ui/tree"),
            ("what does the console say", "/window/text"),
            ("wait until the file is there", "/wait"),
        ] {
            assert_eq!(best_for(intent)[0].path, path, "{intent}");
        }
        assert!(best_for("the zebra").is_empty());
    }
}
