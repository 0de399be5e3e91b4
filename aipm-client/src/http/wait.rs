//! A wait of any length, made of calls of at most 50 s.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Client;
use super::retries::Retries;
use crate::api::{NoteMark, Waited};
use crate::{Error, ErrorKind, Method, Result, Until};

const MIN_CALL_DURATION: Duration = Duration::from_secs(1);

impl Client {
    /// Waits until a condition holds, through as many calls as that takes and through a change of
    /// engine. Without a [`timeout`](Until::timeout) it returns only when satisfied; with one, which
    /// is kept to within a second, `satisfied` may be false. It stays with the window that a title
    /// matched first.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn wait(&self, until: Until) -> Result<Waited> {
        let started = Instant::now();
        let left =
            || until.timeout.map_or(Duration::MAX, |all| all.saturating_sub(started.elapsed()));
        let mut retries = Retries::default();
        let mut earlier: Option<Waited> = None;
        let (mut call, mut engine_changed) = (until.clone(), false);
        loop {
            call.timeout = until.timeout.map(|_| call_timeout(left()));
            let called = Instant::now();
            let reply = self.send_once(&call, None).await;
            // Where the desktop has no window ids, the next engine gives a window another `hwnd`.
            if engine_changed && call.window != until.window && lacks_window(&reply) {
                call.window.clone_from(&until.window);
                continue;
            }
            let mut waited = match reply {
                Ok(waited) => waited,
                Err(error) => {
                    if error.kind() == ErrorKind::ConnectionLost {
                        earlier.get_or_insert_default();
                        engine_changed = true;
                        // The next engine knows no cursor, and the caller asked for none.
                        call.since.take_if(|_| until.since.is_none());
                    }
                    retries.allow(self, Method::Get, error).await?;
                    continue;
                }
            };
            if let Some(earlier) = &earlier {
                carry_over(earlier, &mut waited);
                waited.waited = Some(started.elapsed().into());
            }
            let one_call = call.timeout.is_some_and(|timeout| timeout < Until::LONGEST_CALL)
                || earlier.is_none() && until.timeout == call.timeout && until.timeout.is_some();
            if waited.satisfied
                || one_call
                || left().is_zero()
                || until.note_after == Some(NoteMark::Now)
            {
                return Ok(waited);
            }
            if waited.extra.lacks("satisfied") {
                return Err(Error::new(ErrorKind::InvalidReply, "the reply lacks `satisfied`"));
            }
            if let (Some(window), Some(hwnd)) = (&mut call.window, waited.hwnd) {
                *window = hwnd.into();
            }
            call.since = waited.cursor.clone().or(call.since);
            (earlier, retries, engine_changed) = (Some(waited), Retries::default(), false);
            // Avoids a busy loop when an engine times out at once.
            sleep_until(called + MIN_CALL_DURATION).await;
        }
    }
}

fn call_timeout(left: Duration) -> Duration {
    let left = left.clamp(MIN_CALL_DURATION, Until::LONGEST_CALL);
    Duration::from_secs(left.as_secs_f64().ceil() as u64)
}

fn lacks_window(reply: &Result<Waited>) -> bool {
    match reply {
        Ok(waited) => waited.satisfied && waited.was_present == Some(false),
        Err(error) => error.kind() == ErrorKind::WindowNotFound,
    }
}

/// A process or window that ended between two calls is unknown to the later call, so the earlier
/// call says whether it existed.
fn carry_over(earlier: &Waited, later: &mut Waited) {
    later.reset |= earlier.reset;
    if !later.satisfied {
        later.hwnd = later.hwnd.or(earlier.hwnd);
        later.note = later.note.take().or_else(|| earlier.note.clone().filter(|_| earlier.reset));
    }
    if later.was_running == Some(false) {
        later.was_running = earlier.was_running;
    }
    if later.was_present == Some(false) {
        later.was_present = earlier.was_present;
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::Window;

    #[tokio::test]
    async fn the_next_call_goes_on_in_the_same_window_where_the_last_left_off() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let engine = std::thread::spawn(move || {
            let replies = [
                r#"{"capabilities":["/wait?text_contains","/wait?since"]}"#,
                r#"{"satisfied":false,"hwnd":7,"cursor":"c2","reset":true}"#,
                r#"{"satisfied":true}"#,
            ];
            replies.map(|body| {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: String = lines.take_while(|line| !line.is_empty()).collect();
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
                request
            })
        });
        let until =
            Until::text_contains(Window::titled("build"), "x").since("c1".to_owned().into());
        let waited = Client::builder().url(url).build().unwrap().wait(until).await.unwrap();
        assert!(waited.satisfied && waited.reset);
        let [_, first, second] = engine.join().unwrap();
        assert!(first.contains("title_contains=build&text_contains=x&since=c1"), "{first}");
        assert!(second.contains("hwnd=7&text_contains=x&since=c2"), "{second}");
    }
}
