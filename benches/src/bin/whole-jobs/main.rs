//! Twelve ordinary jobs, done through aipm and through its peers. See benches/README.md.
//!
//! The table goes to standard output, and every call with its reply to standard error.
//! `whole-jobs --by-hand JOB SERVER` sets one job up and takes a script from standard input, going on
//! after a line that fails. That is how a script is worked out.

mod agent;
mod beside;
mod contender;
mod jobs;
mod knowledge;
mod replays;
mod report;
mod script;
mod shell;

use std::io::stdin;
use std::panic::catch_unwind;

use agent::{Agent, Cost};
use contender::Contender;
use e2e::Desktop;
use jobs::{Job, Scene};
use report::Outcome;
use script::Player;

fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag, job, server] if flag == "--by-hand" => by_hand(job, server),
        _ if benches::has_baseline() => {}
        _ => {
            measure();
            shell::measure();
            beside::measure();
        }
    }
}

fn measure() {
    let is_wanted = |job: &&Job| benches::is_wanted(&format!("jobs-{}", job.name));
    let jobs: Vec<_> = jobs::all().filter(is_wanted).collect();
    if jobs.is_empty() {
        return measure_replays(&[]);
    }
    report::header();
    let row = |job: &&Job| {
        let outcomes = Contender::ALL.map(|contender| outcome(job, contender));
        report::job(job.name, &outcomes);
        outcomes
    };
    let rows: Vec<_> = jobs.iter().map(row).collect();
    report::targets(&rows);
    report::tool_lists();
    measure_replays(&Vec::from_iter(
        jobs.iter().map(|job| job.name).zip(rows.iter().map(report::fewest_peer_tokens)),
    ));
    assert!(!rows.as_flattened().iter().any(|it| matches!(it, Outcome::Failed)), "a script failed");
}

/// `peers` has the tokens of the best peer, for the jobs that were just measured.
fn measure_replays(peers: &[(&str, Option<usize>)]) {
    let wanted = jobs::all().filter(|job| benches::is_wanted(&format!("replays-{}", job.name)));
    let of_peer = |job: &Job| peers.iter().find(|(name, _)| *name == job.name)?.1;
    let replayed =
        Vec::from_iter(wanted.filter_map(|job| Some((job.name, replays::of(job)?, of_peer(job)))));
    if !replayed.is_empty() {
        replays::report(&replayed);
    }
}

fn outcome(job: &Job, contender: Contender) -> Outcome {
    let Some(script) = script::load(job.name, contender.name()) else { return Outcome::Cannot };
    let play = |agent: &mut Agent| follow(&script, agent).unwrap_or_else(|error| panic!("{error}"));
    // One failure should not cost the rest of a long run.
    catch_unwind(|| attempt(job, contender, play)).map_or(Outcome::Failed, Outcome::Done)
}

fn follow(script: &[String], agent: &mut Agent) -> Result<(), String> {
    let mut player = Player::new(agent);
    script.iter().try_for_each(|line| player.play(line).map_err(|error| format!("{error}: {line}")))
}

fn by_hand(job: &str, server: &str) {
    let job = jobs::all().find(|it| it.name == job).expect("there is such a job");
    let contender = Contender::ALL.into_iter().find(|it| it.name() == server);
    attempt(job, contender.expect("there is such a server"), |agent| {
        let mut player = Player::new(agent);
        for line in stdin().lines().map_while(Result::ok) {
            player.play(&line).unwrap_or_else(|error| eprintln!("! {error}: {line}"));
        }
    });
}

/// Runs a script on a new desktop, and panics unless it did the job.
fn attempt(job: &Job, contender: Contender, script: impl Fn(&mut Agent)) -> Cost {
    let mut scene = Scene::on(Desktop::x11());
    let mut agent = start(job, contender, &mut scene);
    script(&mut agent);
    assert!(is_finished(job, &scene, &agent), "the job was not done, or no reply had the answer");
    eprintln!("=== done in {} calls and {} tokens", agent.cost.calls, agent.cost.tokens);
    agent.cost
}

fn start(job: &Job, contender: Contender, scene: &mut Scene) -> Agent {
    let agent = Agent::new(contender.start(scene, job.set_up), job);
    assert!(!(job.is_done)(scene), "the job was done before it began");
    eprintln!("\n=== {}, {}: {}", job.name, contender.name(), job.goal);
    agent
}

fn is_finished(job: &Job, scene: &Scene, agent: &Agent) -> bool {
    job.comes_to_be_done(scene) && agent.has_seen(job.answer)
}
