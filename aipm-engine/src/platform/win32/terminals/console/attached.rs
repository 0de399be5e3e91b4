//! The helper, which joins a console for the time of one question.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::windows::io::AsHandle;

use aipm_client::{Hwnd, Pid};
use serde_json::{Value, json};
use windows::Win32::System::Console::{AttachConsole, FreeConsole};

use super::protocol::{Question, State, Which};
use super::{keys, text};
use crate::platform::Job;
use crate::platform::win32::desktop::Handle;
use crate::platform::win32::processes::entries;
use crate::platform::win32::terminals::{own_console, shells};

/// Returns when the engine has gone.
pub(in crate::platform) fn serve() -> io::Result<()> {
    // Joining a console may change what the standard handles are.
    let questions = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let mut answers = File::from(io::stdout().as_handle().try_clone_to_owned()?);
    let mut ways_in = HashMap::new();
    for line in BufReader::new(questions).lines() {
        let (which, question) = serde_json::from_str(&line?)?;
        let joined = match which {
            Which::Of(pid) => Joined::through(pid),
            Which::Window(window) => Joined::to(window, &mut ways_in),
        };
        let answer = joined.and_then(|joined| joined.answer(question).ok());
        answers.write_all(format!("{}\n", answer.unwrap_or_default()).as_bytes())?;
    }
    Ok(())
}

/// Dropping it leaves the console.
struct Joined(());

impl Joined {
    fn through(pid: Pid) -> Option<Self> {
        // SAFETY: it takes no pointer.
        unsafe { AttachConsole(pid.0) }.ok()?;
        own_console::ignore_interrupts();
        // One that we send may arrive after we have left, when our handler is gone.
        own_console::accept_ctrl_c(false);
        Some(Self(()))
    }

    /// A window's process need not be on its console, so the others are tried too.
    fn to(window: Hwnd, ways_in: &mut HashMap<Hwnd, Pid>) -> Option<Self> {
        ways_in.retain(|&known, _| Handle::of(known).pid().is_some());
        let owner = Handle::of(window).pid()?;
        let all = std::iter::once(()).flat_map(|()| entries().unwrap_or_default()).map(|it| it.pid);
        let mut pids = ways_in.get(&window).copied().into_iter().chain([owner]).chain(all);
        pids.find_map(|pid| {
            let joined = Self::through(pid).filter(|_| own_console::window() == Some(window))?;
            ways_in.insert(window, pid);
            Some(joined)
        })
    }

    fn answer(&self, question: Question) -> io::Result<Value> {
        Ok(match question {
            Question::State => json!(self.state()?),
            Question::Text => {
                // In this order, so that the text has all that came before the prompt.
                let job =
                    if self.state()?.is_at_prompt { Job::AtPrompt(None) } else { Job::Running };
                json!(text::transcript(job)?)
            }
            Question::Press(presses) => keys::press(&presses).map(|()| json!(true))?,
        })
    }

    fn state(&self) -> io::Result<State> {
        let mut processes = own_console::others();
        let started: HashMap<_, _> =
            entries().unwrap_or_default().into_iter().map(|it| (it.pid, it.started)).collect();
        processes.sort_by_key(|pid| started.get(pid));
        let is_at_prompt = processes.last().is_some_and(|&latest| shells::is_interactive(latest))
            && shells::is_prompt(&text::before_cursor()?);
        Ok(State { processes, is_at_prompt })
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        // SAFETY: no handle to the console is open any more.
        let _ = unsafe { FreeConsole() };
    }
}
