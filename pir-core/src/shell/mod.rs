//! The one place that runs a child process: it limits its time and output, and ends its whole tree.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::{
    process::{ExitStatus, Stdio},
    time::Duration,
};

use desktop_session::Session;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Child,
};

use crate::{Error, ErrorKind, Rect, Result, WindowId};

const MAX_TEXT: usize = 8 << 20;
const MAX_STDERR_BYTES: usize = 400;

/// Replaces `{x}`, `{y}`, `{w}` and `{h}`, and leaves every other brace alone.
pub(crate) fn with_rect(template: &str, Rect { x, y, w, h }: Rect) -> String {
    let values: [(_, i64); 4] =
        [("{x}", x.into()), ("{y}", y.into()), ("{w}", w.into()), ("{h}", h.into())];
    values.iter().fold(template.into(), |line, (key, value)| line.replace(key, &value.to_string()))
}

/// Replaces `{id}`. An id holds nothing that a shell would interpret.
pub(crate) fn with_id(template: &str, id: &WindowId) -> String {
    template.replace("{id}", id.as_str())
}

/// Runs commands on one desktop.
#[derive(Clone)]
pub(crate) struct Shell {
    session: Session,
    limit: Duration,
}

impl Shell {
    pub(crate) fn new(session: Session, limit: Duration) -> Self {
        Self { session, limit }
    }

    /// Prepares `line`. Errors call it `role`, and name the `variable` that replaces it.
    pub(crate) fn command<'a>(
        &'a self,
        role: &'static str,
        variable: &'static str,
        line: &'a str,
    ) -> Command<'a> {
        Command { shell: self, role, variable, line, input: "", select_timeout: None }
    }
}

pub(crate) struct Command<'a> {
    shell: &'a Shell,
    role: &'static str,
    variable: &'static str,
    line: &'a str,
    input: &'a str,
    /// `Some` for a selector, which waits for a person.
    select_timeout: Option<Duration>,
}

/// The end of a command's standard error, as a clause to append to a message.
#[derive(Default)]
pub(crate) struct StderrTail(Vec<u8>);

impl<'a> Command<'a> {
    /// Marks this as a selector, which is given `choices`, waits for a person, and can be dismissed.
    pub(crate) fn selector(self, choices: &'a str, select_timeout: Duration) -> Self {
        Self { input: choices, select_timeout: Some(select_timeout), ..self }
    }

    /// Runs the command and parses what it prints, trimmed. `None` means that it is not `expected`.
    pub(crate) async fn parse<T>(
        self,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let mut output = Vec::new();
        let collect = |bytes: &[u8]| {
            output.extend_from_slice(bytes);
            if output.len() > MAX_TEXT { Err(self.failed("prints without end")) } else { Ok(()) }
        };
        let stderr_tail = self.stream(collect).await?;
        let text = String::from_utf8_lossy(&output);
        match text.trim() {
            "" if self.select_timeout.is_some() && stderr_tail.is_dismissal() => Err(cancelled()),
            // The output is not quoted: from the wrong command, it could be pixels or a title.
            text => parse(text)
                .ok_or_else(|| self.failed(&format!("did not print {expected}{stderr_tail}"))),
        }
    }

    /// Runs the command, and hands its output to `sink` as it comes.
    pub(crate) async fn stream(&self, sink: impl FnMut(&[u8]) -> Result<()>) -> Result<StderrTail> {
        let limit = self.select_timeout.unwrap_or(self.shell.limit);
        let mut stderr_tail = StderrTail::default();
        let Ok(status) = tokio::time::timeout(limit, self.run(sink, &mut stderr_tail)).await else {
            return Err(self.timed_out(limit, &stderr_tail));
        };
        let status = status?;
        let may_be_escape = self.select_timeout.is_some() && status.code() == Some(1);
        if status.success() {
            Ok(stderr_tail)
        } else if may_be_escape && stderr_tail.is_dismissal() {
            Err(cancelled())
        } else {
            Err(self.failed(&format!("failed ({status}){stderr_tail}")))
        }
    }

    async fn run(
        &self,
        sink: impl FnMut(&[u8]) -> Result<()>,
        stderr_tail: &mut StderrTail,
    ) -> Result<ExitStatus> {
        let io_failure = |error| self.failed(&format!("could not be run: {error}"));
        let mut command = platform::command(self.line);
        self.shell.session.apply_to(command.as_std_mut());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (child, tree) =
            platform::Tree::spawn(command.kill_on_drop(true)).map_err(io_failure)?;
        let mut running = Running { child: None, tree };
        let child = running.child.insert(child);

        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let feed = async {
            if let Some(mut stdin) = stdin {
                // A command is free not to read its input.
                let _ = stdin.write_all(self.input.as_bytes()).await;
            }
            Ok(())
        };
        let keep_tail = |bytes: &[u8]| {
            stderr_tail.push(bytes);
            Ok(())
        };
        let output = self.drain(stdout, 256 << 10, sink);
        let errors = self.drain(stderr, 4096, keep_tail);
        tokio::try_join!(feed, output, errors)?;
        child.wait().await.map_err(io_failure)
    }

    async fn drain(
        &self,
        pipe: Option<impl AsyncRead + Unpin>,
        chunk: usize,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(mut pipe) = pipe else { return Ok(()) };
        let mut buffer = Vec::with_capacity(chunk);
        let io_failure = |error| self.failed(&format!("could not be read: {error}"));
        while pipe.read_buf(&mut buffer).await.map_err(io_failure)? > 0 {
            sink(&buffer)?;
            buffer.clear();
        }
        Ok(())
    }

    fn failed(&self, how: &str) -> Error {
        let Self { role, variable, line, .. } = self;
        Error::new(ErrorKind::CommandFailed, format!("{role} {how}")).with_next_action(format!(
            "Check that `{line}` is installed and works in a terminal, or set {variable}."
        ))
    }

    fn timed_out(&self, limit: Duration, stderr_tail: &StderrTail) -> Error {
        let (role, ms) = (self.role, limit.as_millis());
        let message = format!("{role} was stopped after {ms} ms{stderr_tail}");
        Error::new(ErrorKind::TimedOut, message).with_next_action(match self.select_timeout {
            Some(_) => "Nothing was selected. Ask whether the person is at the screen.",
            None => "Find out why the command hangs, or raise PIR_CAPTURE_TIMEOUT_MS.",
        })
    }
}

/// Ends a command that is dropped unfinished, with all that it started.
struct Running {
    child: Option<Child>,
    tree: platform::Tree,
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take().filter(|child| child.id().is_some()) {
            self.tree.kill();
            // Left to itself, Tokio reaps it only when the runtime next has something to do.
            if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                runtime.spawn(async move { child.wait().await });
            }
        }
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the person cancelled the selection")
}

impl StderrTail {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.0.drain(..self.0.len().saturating_sub(MAX_STDERR_BYTES));
    }

    /// Selectors exit with 1 for Escape and for failure alike, so only standard error tells which.
    fn is_dismissal(&self) -> bool {
        let words = self.to_string().to_lowercase();
        words.is_empty() || words.contains("cancel")
    }
}

impl std::fmt::Display for StderrTail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Binary here may be an image sent down the wrong pipe.
        let text = String::from_utf8_lossy(&self.0);
        let is_binary = |c: char| c.is_control() && !"\n\r\t\x1b".contains(c);
        match text.trim() {
            "" => Ok(()),
            text if text.contains(is_binary) => f.write_str(", and wrote binary to standard error"),
            text => write!(f, ": {}", text.replace(char::is_control, " ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_braces_are_replaced() {
        let line = with_rect("awk '{x=$2}' {x},{y} {w}x{h} ${HOME} {{x}}", Rect::new(-1, 2, 3, 4));
        assert_eq!(line, "awk '{x=$2}' -1,2 3x4 ${HOME} {-1}");
        assert_eq!(with_id("{id}{ID}", &7.into()), "7{ID}");
    }
}
