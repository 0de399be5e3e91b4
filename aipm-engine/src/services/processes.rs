//! Listing processes.

use std::collections::HashMap;

use aipm_client::api::{self, CheckProcess, ProcessList};
use aipm_client::{Pid, Result, Timestamp};

use super::state::Call;
use crate::platform::{Process, Usage};
use crate::policy::masked_command_line;
use crate::util::SearchText;

pub(crate) async fn list(call: Call, request: CheckProcess) -> Result<ProcessList> {
    let name = request.name_contains.as_deref().unwrap_or_default();
    let (windows, named) = tokio::join!(call.desktop.windows(), find(&call, name, None));
    let windows = match (windows, &request.title_contains) {
        (Ok(windows), _) => windows.open,
        (Err(_), None) => Vec::new(),
        (Err(error), Some(_)) => return Err(error),
    };
    let title = request.title_contains.as_deref().map(SearchText::new);
    let fitting =
        windows.iter().rev().filter(|it| title.as_ref().is_none_or(|title| title.is_in(&it.title)));
    let mut titles: HashMap<Pid, String> =
        fitting.filter_map(|it| Some((it.pid()?, it.title.clone()))).collect();

    let mut wanted = named?;
    wanted.retain(|it| title.is_none() || titles.contains_key(&it.pid));
    let mut usage = call.processes.usage(&Vec::from_iter(wanted.iter().map(|it| it.pid))).await?;

    let name = SearchText::new(name);
    let described = wanted.into_iter().filter_map(move |process| {
        let (Usage { ram_bytes, arguments, .. }, cpu_percent) = usage.remove(&process.pid)?;
        Some(make!(api::Process {
            pid: process.pid,
            name: process.names.into_iter().find(|it| name.is_in(it))?,
            title: titles.remove(&process.pid).filter(|title| !title.is_empty()),
            cpu_percent,
            ram_mb: ram_bytes.div_ceil(1 << 20),
            command_line: Some(masked_command_line(&arguments)).filter(|line| !line.is_empty()),
            started_at: Timestamp::from(process.started),
            status: process.stopped.then(|| "stopped".to_owned()),
        }))
    });
    // Masking thousands of command lines would hold up other calls.
    let mut processes: Vec<_> = call.processes.read(|_| Ok(described.collect())).await?;
    let cpu = |process: &api::Process| process.cpu_percent.unwrap_or(0.0);
    processes.sort_by(|a, b| cpu(b).total_cmp(&cpu(a)).then(b.ram_mb.cmp(&a.ram_mb)));
    let note = call.settings().hidden_note();
    Ok(make!(ProcessList { count: processes.len() as u64, processes, note }))
}

/// The processes, of all or of those `among` some, that have this in a name and are not hidden.
pub(super) async fn find(call: &Call, name: &str, among: Option<Vec<Pid>>) -> Result<Vec<Process>> {
    let (name, caller) = (SearchText::new(name), call.clone());
    let found = call.processes.read(move |processes| {
        let mut found = among.map_or_else(|| processes.all(), |pids| processes.among(&pids))?;
        found.retain(|it| it.names.iter().any(|it| name.is_in(it)));
        found.retain(|it| caller.is_visible(processes, it));
        Ok(found)
    });
    found.await
}
