//! What `/proc` tells of terminals: their tabs, what is in the foreground, and who shows them.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use aipm_client::{Hwnd, Pid};
use procfs::process::{Process, Stat};

use super::shells::{is_shell, job_of_idle};
use crate::platform::{Job, Owner};

/// Apps whose window is nothing but terminals. An editor that holds one is read as an editor.
const TERMINAL_APPS: &str = "alacritty blackbox console cool-retro-term deepin-terminal foot \
    ghostty gnome-terminal-server guake kgx kitty konsole lxterminal mate-terminal ptyxis \
    qterminal rio roxterm rxvt sakura st stterm terminator terminology tilda tilix urxvt urxvtd \
    wezterm-gui xfce4-terminal xterm yakuake";
/// Ptyxis starts its shells through an agent, and `aipm run` through its leader.
const MAX_TAB_DEPTH: usize = 3;
const MAX_PROCESSES: usize = 512;

pub(super) fn is_terminal_app(owner: &Owner) -> bool {
    let is_listed = |name: &str| TERMINAL_APPS.split(' ').any(|it| it.eq_ignore_ascii_case(name));
    // A script such as Terminator is known by its own name, and a Flatpak by the end of its id.
    owner.app.rsplit('.').take(1).chain(owner.names.iter().map(String::as_str)).any(is_listed)
}

pub(super) fn stat(pid: Pid) -> Option<Stat> {
    any_stat(pid).filter(|it| it.state != 'Z')
}

/// The exit code of a process that has exited, and whose parent has yet to collect it.
pub(super) fn uncollected_exit_code(pid: Pid) -> Option<i32> {
    ExitStatus::from_raw(any_stat(pid).filter(|it| it.state == 'Z')?.exit_code?).code()
}

fn any_stat(pid: Pid) -> Option<Stat> {
    Process::new(pid.0.try_into().ok()?).ok()?.stat().ok()
}

pub(super) fn parent(pid: Pid) -> Option<Pid> {
    Some(Pid(stat(pid)?.ppid.try_into().ok()?)).filter(|parent| parent.0 > 1)
}

pub(super) fn variable(pid: Pid, name: &str) -> Option<String> {
    let mut all = Process::new(pid.0.try_into().ok()?).ok()?.environ().ok()?;
    all.remove(std::ffi::OsStr::new(name))?.into_string().ok()
}

fn children(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

/// The first process on each terminal that an app has opened.
pub(super) fn tabs(app: Pid) -> Vec<Pid> {
    let own = stat(app).map_or(0, |it| it.tty_nr);
    let (mut tabs, mut others) = (Vec::new(), vec![app]);
    for _ in 0..MAX_TAB_DEPTH {
        for child in std::mem::take(&mut others).into_iter().flat_map(children) {
            match stat(child) {
                Some(it) if it.tty_nr != 0 && it.tty_nr != own => tabs.push(child),
                _ => others.push(child),
            }
        }
    }
    tabs
}

/// The tab that a window shows, if it can be no other.
pub(super) fn only_tab_of(window: Hwnd, tabs: &[Pid], is_alone: bool) -> Option<Pid> {
    let is_its = |tab: &&Pid| is_alone || variable(**tab, "WINDOWID") == Some(window.to_string());
    let mut tabs = tabs.iter().filter(is_its);
    tabs.next().filter(|_| tabs.next().is_none()).copied()
}

/// The processes in the foreground of this one's terminal, parents first.
pub(super) fn foreground(first: Pid) -> Vec<(Pid, Stat)> {
    let Some(Stat { tty_nr, tpgid, .. }) = stat(first) else { return Vec::new() };
    let (mut found, mut pending) = (Vec::new(), vec![first]);
    for _ in 0..MAX_PROCESSES {
        let Some(pid) = pending.pop() else { break };
        let Some(stat) = stat(pid).filter(|it| it.tty_nr == tty_nr) else { continue };
        pending.extend(children(pid));
        found.extend((stat.pgrp == tpgid).then_some((pid, stat)));
    }
    found
}

/// A shell can be at its prompt only while it sleeps alone in the foreground.
pub(super) fn job(first: Pid) -> Job {
    match &foreground(first)[..] {
        [] if stat(first).is_none() => Job::Exited(None),
        [(_, only)] if is_shell(only) && only.state == 'S' => job_of_idle(only),
        _ => Job::Running,
    }
}

/// The shell may be behind `login`, or the leader of a run.
pub(super) fn has_shell(first: Pid) -> bool {
    children(first).into_iter().chain([first]).filter_map(stat).any(|it| is_shell(&it))
}
