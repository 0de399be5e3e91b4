//! The same jobs while a person works in another window.

use std::panic::catch_unwind;

use benches::Row;
use e2e::{Desktop, Pace, Typist};

use crate::contender::Contender;
use crate::jobs::{self, Job, Scene};
use crate::{follow, is_finished, script, start};

/// Each has a name, a window manager and servers. One manager is enough to see what the peers do.
const TABLES: [(&str, &str, &[Contender]); 3] = [
    ("openbox", "openbox", &[Contender::Aipm]),
    ("xfwm4", "xfwm4", &[Contender::Aipm]),
    ("peers", "openbox", &[Contender::Playwright, Contender::Cua, Contender::Xa11y]),
];

pub(crate) fn measure() {
    for (table, manager, contenders) in TABLES {
        let is_wanted = |job: &&Job| benches::is_wanted(&format!("beside-{table}-{}", job.name));
        let jobs: Vec<_> = jobs::all().filter(is_wanted).collect();
        if jobs.is_empty() {
            continue;
        }
        let names: Vec<_> = contenders.iter().map(|it| it.name()).collect();
        println!("\n| beside a person, under {manager} | {} |", names.join(" | "));
        println!("{}|", "|---".repeat(names.len() + 1));
        let mut unnoticed = vec![0; contenders.len()];
        for job in &jobs {
            let outcomes = contenders.iter().map(|&it| attempt(job, it, manager));
            let cells = outcomes.zip(&mut unnoticed).map(|(faults, count)| {
                *count += usize::from(faults.is_empty());
                if faults.is_empty() { "done, undisturbed".into() } else { faults.join("; ") }
            });
            let cells: Vec<_> = cells.collect();
            println!("| {} | {} |", job.name, cells.join(" | "));
        }
        println!("\n| measure | ours | reference | ratio | target | met |\n{}|", "|---".repeat(6));
        for (name, &count) in names.iter().zip(&unnoticed) {
            let row = Row::new(format!("done and undisturbed under {manager}, {name}"), count);
            match *name == Contender::Aipm.name() {
                true => row.target(jobs.len(), count == jobs.len()),
                false => row.print(),
            }
        }
    }
}

/// What went wrong.
fn attempt(job: &Job, contender: Contender, manager: &str) -> Vec<String> {
    let Some(script) = script::load(job.name, contender.name()) else {
        return vec!["cannot".into()];
    };
    let run = || {
        let mut scene = Scene::on(Desktop::x11_under(&[manager]));
        let mut agent = start(job, contender, &mut scene);
        let (is_done, mut faults) =
            Typist::sit_down(&scene.desktop).types_during(Pace::Ceaseless, || {
                let played = follow(&script, &mut agent).inspect_err(|it| eprintln!("! {it}"));
                played.is_ok() && is_finished(job, &scene, &agent)
            });
        faults.splice(..0, (!is_done).then(|| "not done".into()));
        faults
    };
    catch_unwind(run).unwrap_or_else(|_| vec!["**failed**".into()])
}
