use std::collections::HashMap;
use std::time::Instant;

use aipm_client::api::{self, CheckProcess, ProcessList};
use aipm_client::{Pid, Result, Timestamp};

use crate::controls::Settings;
use crate::desktop::processes::{self, CpuMeter, Owner, Process, Usage};
use crate::matching::Needle;
use crate::state::Call;
use crate::sync::lock;

pub(super) async fn list(call: Call, request: CheckProcess) -> Result<ProcessList> {
    let (windows, all) = tokio::join!(call.windows(), call.process_lane.run(processes::all));
    let windows = match (windows, &request.title_contains) {
        (Ok(windows), _) => windows.open,
        (Err(_), None) => Vec::new(),
        (Err(error), Some(_)) => return Err(error),
    };
    let title = request.title_contains.as_deref().map(Needle::new);
    let fitting =
        windows.iter().rev().filter(|it| title.as_ref().is_none_or(|title| title.is_in(&it.title)));
    let mut titles: HashMap<Pid, String> =
        fitting.filter_map(|it| Some((it.pid()?, it.title.clone()))).collect();

    let all = all?;
    let name = request.name_contains.as_deref().map(Needle::new);
    let settings = call.settings();
    let wanted = all.iter().filter(|it| {
        name.as_ref().is_none_or(|name| name.is_in(&it.name))
            && (title.is_none() || titles.contains_key(&it.pid))
    });
    let wanted: Vec<_> = wanted.filter(|it| is_visible(it, &settings)).collect();
    let mut usage = measure(&call, wanted.iter().map(|it| it.pid).collect()).await?;

    let described = wanted.into_iter().filter_map(|process| {
        let (Usage { ram_bytes, command_line, .. }, cpu_percent) = usage.remove(&process.pid)?;
        Some(make!(api::Process {
            pid: process.pid,
            name: process.name.clone(),
            title: titles.remove(&process.pid).filter(|title| !title.is_empty()),
            cpu_percent,
            ram_mb: ram_bytes.div_ceil(1 << 20),
            command_line: Some(command_line).filter(|line| !line.is_empty()),
            started_at: Timestamp::from(process.started),
            status: process.stopped.then(|| "stopped".to_owned()),
        }))
    });
    let mut processes: Vec<_> = described.collect();
    processes.sort_by(|a, b| {
        b.cpu_percent
            .unwrap_or(0.0)
            .total_cmp(&a.cpu_percent.unwrap_or(0.0))
            .then(b.ram_mb.cmp(&a.ram_mb))
    });
    Ok(make!(ProcessList { count: processes.len() as u64, processes, note: call.hidden_note() }))
}

pub(super) fn is_visible(process: &Process, settings: &Settings) -> bool {
    settings.hidden.is_empty()
        || !settings.hides(&process.name)
            && Owner::of(process.pid).is_some_and(|owner| owner.hidden_as(settings).is_none())
}

/// Each process's usage and share of a core, after a second reading where no recent one serves.
async fn measure(call: &Call, pids: Vec<Pid>) -> Result<HashMap<Pid, (Usage, Option<f64>)>> {
    let read = || {
        let (pids, state) = (pids.clone(), call.state.clone());
        call.process_lane.run(move || {
            let (at, usage) = (Instant::now(), processes::usage(&pids)?);
            let mut meter = lock(&state.cpu);
            meter.forget_old();
            let metered = usage.into_iter().map(|(pid, usage)| {
                let percent = meter.percent(pid, usage.cpu_time, at);
                // What has never used a tick is not using one now.
                let percent = percent.or(usage.cpu_time.is_zero().then_some(0.0));
                (pid, (usage, percent))
            });
            Ok(metered.collect::<HashMap<_, _>>())
        })
    };
    let first = read().await?;
    if first.values().all(|(_, percent)| percent.is_some()) {
        return Ok(first);
    }
    tokio::time::sleep(CpuMeter::SPAN).await;
    read().await
}
