//! Whether a shell waits for a command, or is inside one of its own, such as `read` or `wait`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use procfs::process::{Process, Stat};
use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::termios::{InputModes, LocalModes, Termios, tcgetattr};

use crate::platform::Job;

const SHELLS: &str = "ash bash busybox csh dash elvish fish ksh mksh nu sh tcsh xonsh zsh";
/// These have a line editor at their prompt, unless they are told not to.
const EDITING_SHELLS: [&str; 4] = ["bash", "mksh", "tcsh", "zsh"];

/// Only a shell that controls jobs ignores `SIGTTOU`. One that runs a script does not.
pub(super) fn is_shell(process: &Stat) -> bool {
    let controls_jobs = process.sigignore >> (Signal::TTOU.as_raw() - 1) & 1 == 1;
    controls_jobs && SHELLS.split(' ').any(|name| name == process.comm)
}

/// Of a shell that sleeps alone in the foreground.
pub(super) fn job_of_idle(shell: &Stat) -> Job {
    match terminal_mode(shell) {
        Some(mode) if is_of_a_line_editor(&mode) => Job::AtPrompt(None),
        Some(_) if has_line_editor(shell) => Job::Running,
        _ => Job::MaybeAtPrompt,
    }
}

/// The kernel collects a line itself, unless the program takes single keys.
pub(super) fn line_limit(process: &Stat) -> Option<usize> {
    terminal_mode(process)?.local_modes.contains(LocalModes::ICANON).then_some(4095)
}

/// `read -s -n 1` also takes single keys without an echo. Only an editor goes on to change what
/// Enter or Ctrl-C does.
fn is_of_a_line_editor(Termios { local_modes, input_modes, .. }: &Termios) -> bool {
    let takes_single_keys = !local_modes.intersects(LocalModes::ICANON | LocalModes::ECHO);
    let is_enter_usual =
        input_modes.intersection(InputModes::ICRNL | InputModes::INLCR) == InputModes::ICRNL;
    takes_single_keys && !(is_enter_usual && local_modes.contains(LocalModes::ISIG))
}

fn has_line_editor(shell: &Stat) -> bool {
    let words = Process::new(shell.pid).and_then(|process| process.cmdline());
    EDITING_SHELLS.contains(&&*shell.comm)
        && words.is_ok_and(|words| words.iter().all(|word| word != "--noediting"))
}

/// Through the shell's own descriptors, since its `/dev` may be a container's. Another user's
/// shell does not tell.
fn terminal_mode(shell: &Stat) -> Option<Termios> {
    let device = u64::try_from(shell.tty_nr).ok()?;
    let descriptors = fs::read_dir(format!("/proc/{}/fd", shell.pid)).ok()?.flatten();
    let mut paths = descriptors.map(|entry| entry.path());
    let path = paths.find(|path| fs::metadata(path).is_ok_and(|file| file.rdev() == device))?;
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    tcgetattr(rustix::fs::open(path, flags, Mode::empty()).ok()?).ok()
}
