use serde_json::Value;

use crate::extra::check_complete;
use crate::request::parse_reply;
use crate::{Pid, Result, Timestamp};

const MAX_COMMAND_LINE_CHARS: usize = 120;
const MAX_MATCHES: usize = 10;

request! {
    /// Asks whether a process is running.
    CheckProcess: Get "/processes" -> ProcessCheck {}
    optional {
        /// Only processes whose name contains this, in any letter case.
        name_contains: String,
        /// Only processes with a window whose title contains this.
        title_contains: String,
        /// Keeps command lines whole, not cut at 120 characters.
        full_command_line: bool [not_sent()],
    }
    impl Request {
        fn reply(&self, body: Value) -> Result<ProcessCheck> {
            let mut list = ProcessList::parse_and_trim(body, self.full_command_line)?;
            // Whatever the client allows, since `running` is made from the list.
            check_complete(&list)?;
            list.extra.remove("processes");
            list.extra.remove("count");
            let ProcessList { mut processes, note, extra, .. } = list;
            let matches = processes.len();
            processes.sort_by_key(|process| process.title.as_deref().is_none_or(str::is_empty));
            processes.truncate(MAX_MATCHES);
            let cut = (matches > MAX_MATCHES).then(|| {
                format!("Showing {MAX_MATCHES} of {matches}: narrow the filter for the rest.")
            });
            let note = cut.or(note);
            let running = matches > 0;
            let extra = extra.without_missing();
            Ok(ProcessCheck { running, matches: matches as u64, processes, note, extra })
        }
    }
}

request! {
    /// Lists the busiest processes.
    ListProcesses: Get "/processes" -> ProcessList {}
    optional {
        /// How many, from 1 to 200; 25 by default.
        top: u32 [not_sent(), range(1, 200), default(Self::DEFAULT_TOP)],
        /// Keeps command lines whole, not cut at 120 characters.
        full_command_line: bool [not_sent()],
    }
    impl Request {
        fn reply(&self, body: Value) -> Result<ProcessList> {
            let mut list = ProcessList::parse_and_trim(body, self.full_command_line)?;
            let (top, all) = (self.top.unwrap_or(Self::DEFAULT_TOP) as usize, list.processes.len());
            if list.extra.lacks("count") {
                list.count = all as u64;
            }
            if all > top {
                list.processes.truncate(top);
                list.truncated = true;
                list.next_action =
                    Some("Raise `top`, or ask check_process for one by name.".to_owned());
            }
            Ok(list)
        }
    }
}

impl ListProcesses {
    const DEFAULT_TOP: u32 = 25;
}

reply! {
    /// The answer to [`CheckProcess`].
    ProcessCheck {
        /// Whether any process matches.
        running: bool [always],
        /// How many match.
        matches: u64 [always],
        /// At most ten of them: those with a window first, then by CPU.
        processes: Vec<Process> [always],
        /// Says so when some were left out.
        note: Option<String>,
    }

    /// The answer to [`ListProcesses`].
    ProcessList {
        /// How many processes there are, listed or not.
        count: u64 [always],
        /// By CPU, busiest first.
        processes: Vec<Process> [required],
        /// What the list cannot show.
        note: Option<String>,
        /// Whether some were left out.
        truncated: bool,
        /// How to see the rest.
        next_action: Option<String>,
    }

    /// A running process.
    Process {
        /// Its id.
        pid: Option<Pid>,
        /// The program's name.
        name: String,
        /// The title of its topmost window.
        title: Option<String>,
        /// Recent CPU use, where 100 is one whole core on `aipm-engine`.
        cpu_percent: Option<f64>,
        /// Resident memory in MiB.
        ram_mb: Option<u64>,
        /// Its arguments. `aipm-engine` masks the values of password, token and key flags.
        command_line: Option<String>,
        /// When it started.
        started_at: Option<Timestamp>,
        /// Its state when that is not `running`, such as `stopped`.
        status: Option<String>,
        /// Its parent's name, when that differs from its own. Only the vendor's engine gives it.
        parent: Option<String>,
    }
}

impl ProcessList {
    fn parse_and_trim(body: Value, full_command_line: Option<bool>) -> Result<Self> {
        let mut list: Self = parse_reply(body)?;
        let cpu = |process: &Process| process.cpu_percent.unwrap_or_default();
        list.processes.sort_by(|a, b| cpu(b).total_cmp(&cpu(a)));
        for process in &mut list.processes {
            process.extra.drop_nulls();
            process.status.take_if(|status| status == "running");
            process.parent.take_if(|parent| *parent == process.name);
            if full_command_line != Some(true)
                && let Some(line) = &mut process.command_line
                && let Some((end, _)) = line.char_indices().nth(MAX_COMMAND_LINE_CHARS)
            {
                line.replace_range(end.., "…");
            }
        }
        Ok(list)
    }
}
