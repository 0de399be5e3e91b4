//! Each job with actions, saved on one desktop and run again on new ones.

use std::panic::catch_unwind;
use std::{env, fs};

use benches::Row;
use e2e::{Desktop, Value, json};

use crate::agent::{Agent, Cost};
use crate::contender::Contender;
use crate::jobs::{Job, Scene};
use crate::script;

/// How one job's replays went.
pub(crate) struct Replays {
    /// Of each that did the job.
    pub(crate) costs: Vec<Cost>,
    pub(crate) tried: usize,
}

/// `None` for a job without actions.
pub(crate) fn of(job: &Job) -> Option<Replays> {
    let mut list: Value = script::load(job.name, "saved")?.first()?.parse().expect("it is JSON");
    let mut replay = json!({"job": job.name});
    if let Some(values) = list.get("with") {
        replay["with"] = values.clone();
    }
    list["save_as"] = job.name.into();
    let path = format!("aipm/jobs/{}.job", job.name);

    let mut scene = Scene::on(Desktop::x11());
    Contender::Aipm.start(&mut scene, job.set_up).call("ui_steps", list);
    let file = fs::read(scene.desktop.path(&path)).expect("the job was saved");
    drop(scene);

    let attempt = || {
        let mut scene = Scene::on(Desktop::x11());
        scene.desktop.write(&path, &file);
        let mut agent = Agent::new(Contender::Aipm.start(&mut scene, job.set_up), job);
        let reply = agent.send("ui_steps", &replay);
        let is_done = !reply.contains(r#""ok":false"#) && job.comes_to_be_done(&scene);
        (is_done && agent.has_seen(job.answer)).then_some(agent.cost)
    };
    let tried = env::var("REPLAYS").map_or(10, |count| count.parse().expect("REPLAYS is a number"));
    Some(Replays { costs: (0..tried).filter_map(|_| catch_unwind(attempt).ok()?).collect(), tried })
}

/// Each job comes with the tokens that its best peer needs.
pub(crate) fn report(jobs: &[(&str, Replays, Option<usize>)]) {
    for (name, Replays { costs, .. }, peers) in jobs {
        let Some(tokens) = costs.iter().map(|cost| cost.tokens).max() else { continue };
        let row = Row::new(format!("tokens to replay {name}"), tokens);
        match peers {
            Some(peers) => row
                .beside(format!("the best peer: {peers}"), *peers as f64 / tokens as f64)
                .target("10×", *peers >= 10 * tokens),
            None => row.print(),
        }
    }
    let done: usize = jobs.iter().map(|(_, replays, _)| replays.costs.len()).sum();
    let tried: usize = jobs.iter().map(|(_, replays, _)| replays.tried).sum();
    Row::new("replays that did their job", done).target(tried, done == tried);
}
