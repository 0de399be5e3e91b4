//! The thread that owns the connection to a display server.
//!
//! It connects when there is a job, connects again after a loss, and reads from the server only
//! while somebody is watching. It ends when the last handle to it is dropped.

use std::{
    io::{self, Read, Write},
    os::{fd::BorrowedFd, unix::net::UnixStream},
    sync::{Arc, mpsc},
    time::Instant,
};

use rustix::event::{PollFd, PollFlags, poll};
use tokio::sync::oneshot;

use super::{Backend, Damage, Grid, Request, Watch};
use crate::{Error, ErrorKind, Rect, Result};

/// A blocking connection to a display server. Each call has a time limit.
pub(super) trait Display: Sized + 'static {
    /// The back end's name.
    const NAME: &'static str;
    type Address: Send + 'static;

    fn connect(address: &Self::Address) -> Result<Self>;

    fn socket(&self) -> BorrowedFd<'_>;

    fn reports_damage(&self) -> bool;

    fn capture(&mut self, request: Request, watchers: &[Watcher]) -> Result<Grid>;

    /// Passes on the server's events, subscribes to what `watchers` need and to nothing more, and
    /// wipes used frames. Returns when to be called again, should nothing happen before.
    fn process_events(&mut self, watchers: &[Watcher]) -> Result<Option<Instant>>;
}

pub(super) struct Watcher {
    pub(super) area: Rect,
    pub(super) damage: Damage,
    token: Arc<()>,
}

type Job<D> = Box<dyn FnOnce(&mut WorkerState<D>) + Send>;

pub(super) struct Worker<D: Display> {
    jobs: mpsc::Sender<Job<D>>,
    /// Wakes the thread, which sleeps on descriptors and so cannot sleep on the channel.
    wake_sender: Arc<UnixStream>,
}

impl<D: Display> Backend for Worker<D> {
    fn name(&self) -> &str {
        D::NAME
    }

    async fn capture(&self, request: Request) -> Result<Grid> {
        let capture = move |display: &mut D, watchers: &[_]| display.capture(request, watchers);
        self.request(move |worker| worker.with_display(capture)).await
    }

    async fn watch(&self, area: Rect, damage: Damage) -> Result<Option<Watch>> {
        let token = Arc::new(());
        let worker = Self { jobs: self.jobs.clone(), wake_sender: self.wake_sender.clone() };
        // Made first, so that it cleans up even if this future is dropped half-way.
        let guard = Unwatch { worker, token: token.clone() };
        let subscribe = move |worker: &mut WorkerState<D>| {
            let reports = worker.with_display(|display, _| Ok(display.reports_damage()))?;
            worker.watchers.extend(reports.then_some(Watcher { area, damage, token }));
            Ok(reports)
        };
        Ok(self.request(subscribe).await?.then(|| Watch::new(guard)))
    }
}

impl<D: Display> Worker<D> {
    pub(super) fn spawn(address: D::Address) -> Result<Self> {
        let start = || {
            let (jobs, jobs_receiver) = mpsc::channel();
            let (wake_sender, wake_receiver) = UnixStream::pair()?;
            wake_sender.set_nonblocking(true)?;
            wake_receiver.set_nonblocking(true)?;
            let serve = move || {
                WorkerState { address, display: None, watchers: vec![] }
                    .serve(jobs_receiver, wake_receiver)
            };
            std::thread::Builder::new().name("pir-display".into()).spawn(serve)?;
            io::Result::Ok(Self { jobs, wake_sender: Arc::new(wake_sender) })
        };
        start().map_err(|error| stopped(&error.to_string()))
    }

    /// Runs `job` on the thread, unless the caller has cancelled before its turn.
    async fn request<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut WorkerState<D>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.send(move |worker| {
            if !reply.is_closed() {
                let _ = reply.send(job(worker));
            }
        });
        answer.await.map_err(|_| stopped("it ended unexpectedly"))?
    }

    fn send(&self, job: impl FnOnce(&mut WorkerState<D>) + Send + 'static) {
        // If the thread is gone the job is dropped, and its reply channel says so. If the socket is
        // full, the thread has been woken already.
        if self.jobs.send(Box::new(job)).is_ok() {
            let _ = self.wake_sender.as_ref().write(&[0]);
        }
    }
}

fn stopped(why: &str) -> Error {
    Error::new(ErrorKind::NoDisplay, format!("the display thread is not running: {why}"))
        .with_next_action("Try again.")
}

struct Unwatch<D: Display> {
    worker: Worker<D>,
    token: Arc<()>,
}

impl<D: Display> Drop for Unwatch<D> {
    fn drop(&mut self) {
        let token = self.token.clone();
        self.worker.send(move |worker| worker.watchers.retain(|w| !Arc::ptr_eq(&w.token, &token)));
    }
}

/// What the thread owns.
struct WorkerState<D: Display> {
    address: D::Address,
    display: Option<D>,
    watchers: Vec<Watcher>,
}

impl<D: Display> WorkerState<D> {
    fn serve(mut self, jobs_receiver: mpsc::Receiver<Job<D>>, mut wake_receiver: UnixStream) {
        while !matches!(wake_receiver.read(&mut [0; 256]), Ok(0)) {
            let mut due = self.process_events();
            for job in jobs_receiver.try_iter() {
                job(&mut self);
                due = self.process_events();
            }
            let mut sources = vec![PollFd::new(&wake_receiver, PollFlags::IN)];
            if let Some(display) = self.display.as_ref().filter(|_| !self.watchers.is_empty()) {
                sources.push(PollFd::from_borrowed_fd(display.socket(), PollFlags::IN));
            }
            let timeout = due.map(|due| due.saturating_duration_since(Instant::now()));
            // An interrupted poll is harmless: the next turn checks every source.
            let _ = poll(&mut sources, timeout.and_then(|t| t.try_into().ok()).as_ref());
        }
    }

    fn process_events(&mut self) -> Option<Instant> {
        let processed = self.display.as_mut()?.process_events(&self.watchers);
        processed.inspect_err(|_| self.disconnect()).ok()?
    }

    fn with_display<T>(&mut self, job: impl Fn(&mut D, &[Watcher]) -> Result<T>) -> Result<T> {
        if let Some(display) = &mut self.display {
            let result = job(display, &self.watchers);
            match result.as_ref().map_err(Error::kind) {
                // The server may have been restarted since the last call.
                Err(ErrorKind::NoDisplay) => self.disconnect(),
                Err(ErrorKind::TimedOut) => return result.inspect_err(|_| self.disconnect()),
                _ => return result,
            }
        }
        let mut display = D::connect(&self.address)?;
        display.process_events(&self.watchers)?;
        let result = job(self.display.insert(display), &self.watchers);
        let kind = result.as_ref().err().map(Error::kind);
        if matches!(kind, Some(ErrorKind::NoDisplay | ErrorKind::TimedOut)) {
            self.disconnect();
        }
        result
    }

    /// Wakes every wait, whose next capture connects again or fails with the reason.
    fn disconnect(&mut self) {
        self.display = None;
        self.watchers.iter().for_each(|watcher| watcher.damage.report());
    }
}
