//! The table of jobs, and the targets.

use benches::{Row, count_tokens};
use e2e::{Desktop, json};

use crate::agent::Cost;
use crate::contender::Contender;

pub(crate) enum Outcome {
    Done(Cost),
    /// The script says why.
    Cannot,
    Failed,
}

/// In the order of [`Contender::ALL`], so ours comes first.
type Outcomes = [Outcome; Contender::ALL.len()];

impl Outcome {
    fn cost(&self) -> Option<Cost> {
        if let Self::Done(cost) = self { Some(*cost) } else { None }
    }

    fn cell(&self) -> String {
        match self {
            Self::Done(Cost { calls, tokens, time }) => {
                format!("{calls}, {tokens}, {:.1} s", time.as_secs_f64())
            }
            Self::Cannot => "cannot".into(),
            Self::Failed => "**failed**".into(),
        }
    }
}

/// How many times better ours is than the peer that is best in that measure.
fn ratio([ours, peers @ ..]: &Outcomes, measure: fn(Cost) -> f64) -> Option<f64> {
    let best = peers.iter().filter_map(Outcome::cost).map(measure).reduce(f64::min)?;
    Some(best / measure(ours.cost()?))
}

pub(crate) fn fewest_peer_tokens([_, peers @ ..]: &Outcomes) -> Option<usize> {
    peers.iter().filter_map(Outcome::cost).map(|cost| cost.tokens).min()
}

fn calls(cost: Cost) -> f64 {
    cost.calls as f64
}

fn tokens(cost: Cost) -> f64 {
    cost.tokens as f64
}

fn time(cost: Cost) -> f64 {
    cost.time.as_secs_f64()
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

pub(crate) fn header() {
    let servers = Contender::ALL.map(Contender::name).join(" | ");
    println!("\n| job (calls, tokens, time) | {servers} | calls | tokens | time |");
    println!("{}|", "|---".repeat(Contender::ALL.len() + 4));
}

pub(crate) fn job(name: &str, outcomes: &Outcomes) {
    let cells = outcomes.each_ref().map(Outcome::cell).join(" | ");
    let ratios = [calls, tokens, time]
        .map(|measure| ratio(outcomes, measure).map(|it| format!("{it:.2}×")).unwrap_or_default());
    println!("| {name} | {cells} | {} |", ratios.join(" | "));
}

pub(crate) fn targets(jobs: &[Outcomes]) {
    println!("\n| measure | ours | reference | ratio | target | met |\n|---|---|---|---|---|---|");
    let done = jobs.iter().filter(|[ours, ..]| ours.cost().is_some()).count();
    Row::new("jobs finished", done).target(jobs.len(), done == jobs.len());

    let ratios = |measure| jobs.iter().filter_map(|job| ratio(job, measure)).collect::<Vec<_>>();
    let mean = |name: &str, ratios: &[f64]| {
        let name = format!("{name}, geometric mean of {} jobs", ratios.len());
        Row::new(name, "").beside("the best peer for each", geometric_mean(ratios))
    };
    for (name, ratios, target) in [("calls", ratios(calls), 2.0), ("tokens", ratios(tokens), 3.0)] {
        mean(name, &ratios).target(format!("{target}×"), geometric_mean(&ratios) >= target);
        let worse = ratios.iter().filter(|&&ratio| ratio < 1.0).count();
        Row::new(format!("jobs in which a peer takes fewer {name}"), worse).target(0, worse == 0);
    }
    mean("time", &ratios(time)).target("1.5×", geometric_mean(&ratios(time)) >= 1.5);

    let beside_playwright =
        |[ours, playwright, ..]: &Outcomes| Some(tokens(playwright.cost()?) / tokens(ours.cost()?));
    if let Some(least) = jobs.iter().filter_map(beside_playwright).reduce(f64::min) {
        Row::new("tokens of the web job where we gain least", "")
            .beside("playwright-mcp", least)
            .target("2×", least >= 2.0);
    }
}

/// What each server costs before the first call: its tools and its instructions.
pub(crate) fn tool_lists() {
    let desktop = Desktop::x11();
    let size = |command: &mut _| {
        let server = desktop.mcp_uninitialized(command);
        let hello = server.initialize("2025-11-25", "e2e");
        let instructions = hello["instructions"].as_str().unwrap_or_default();
        count_tokens(&json!(server.tools()).to_string()) + count_tokens(instructions)
    };
    let [ours, peers @ ..] = Contender::ALL;
    for (profile, limit) in [("core", 1800), ("full", 5000)] {
        let tokens = size(ours.command(&desktop).env("AIPM_MCP_PROFILE", profile));
        Row::new(format!("tokens of the tool list, `{profile}`"), tokens)
            .target(limit, tokens <= limit);
    }
    for peer in peers {
        let tokens = size(&mut peer.command(&desktop));
        Row::new(format!("tokens of {}'s tool list", peer.name()), tokens).print();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_measure_has_its_own_best_peer() {
        let done = |calls, tokens| Outcome::Done(Cost { calls, tokens, ..Cost::default() });
        let job = [done(2, 100), Outcome::Cannot, done(3, 900), done(8, 50)];
        assert_eq!([ratio(&job, calls), ratio(&job, tokens)], [Some(1.5), Some(0.5)]);
        assert_eq!(geometric_mean(&[8.0, 0.5]), 2.0);
    }
}
