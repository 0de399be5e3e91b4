//! The engine's end of the helper, which starts with the first question and ends with the engine.

use std::io::{self, BufRead, BufReader, Write};
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, thread};

use aipm_client::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use windows::Win32::System::Threading::DETACHED_PROCESS;

use super::protocol::{Question, State, Which};
use crate::util::lock;

/// The helper's argument.
pub(in crate::platform) const JOB: &str = "consoles";
/// It allows for a virus scanner's look at a program that starts.
const TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, Default)]
pub(in crate::platform) struct Helper(Mutex<Option<Running>>);

#[derive(Debug)]
struct Running {
    process: Child,
    questions: ChildStdin,
    answers: Receiver<String>,
}

impl Helper {
    /// It blocks.
    pub(in crate::platform) fn state(&self, which: Which) -> Result<Option<State>> {
        self.ask(which, &Question::State)
    }

    /// `None` when the console is gone, or is closed to this process. It blocks.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        which: Which,
        question: &Question,
    ) -> Result<Option<T>> {
        let mut kept = lock(&self.0);
        let alive = kept.take().and_then(Running::if_alive);
        let mut running = alive.map_or_else(|| Running::start().map_err(cannot_start), Ok)?;
        let answer = running.ask(which, question).map_err(|_| {
            Error::new(ErrorKind::AppTimeout, "the console does not answer")
                .with_next_action("Try again later.")
        })?;
        *kept = Some(running);
        Ok(answer)
    }
}

impl Running {
    fn start() -> io::Result<Self> {
        let ours = env::current_exe()?;
        let name = ours.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_ours = name.starts_with("aipm-mcp");
        let mut command = Command::new(if is_ours { &*ours } else { "aipm.exe".as_ref() });
        command.args(["helper", "--", JOB]).creation_flags(DETACHED_PROCESS.0);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let questions = process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let output = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, answers) = channel();
        let mut lines = BufReader::new(output).lines().map_while(io::Result::ok);
        thread::Builder::new().spawn(move || lines.try_for_each(|line| sender.send(line)))?;
        Ok(Self { process, questions, answers })
    }

    /// It ends with a console that closes while it is on it.
    fn if_alive(mut self) -> Option<Self> {
        matches!(self.process.try_wait(), Ok(None)).then_some(self)
    }

    fn ask<T: DeserializeOwned>(&mut self, which: Which, question: &Question) -> io::Result<T> {
        self.questions.write_all((serde_json::to_string(&(which, question))? + "\n").as_bytes())?;
        Ok(serde_json::from_str(&self.answers.recv_timeout(TIMEOUT).map_err(io::Error::other)?)?)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill();
    }
}

fn cannot_start(error: io::Error) -> Error {
    let message = format!("cannot start aipm.exe, which reads consoles: {error}");
    Error::new(ErrorKind::Unsupported, message)
        .with_next_action("Ask the person to put aipm.exe beside this program, or on PATH.")
}
