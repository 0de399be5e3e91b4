//! A thread for calls that need COM, or that another app could hold up for ever.
//!
//! It is not one of the runtime's, which would wait for it before the engine could stop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use aipm_client::Result;
use desktop_session::win32::in_physical_pixels;
use tokio::sync::oneshot;
use windows::Win32::System::Com::{COINIT_MULTITHREADED, CoInitializeEx, CoUninitialize};

use super::errors::hung;
use crate::util::internal_error;

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

/// The thread owns an `S`, and ends when this is dropped.
#[derive(Debug)]
pub(super) struct ComThread<S>(mpsc::Sender<Job<S>>);

impl<S: Default + 'static> ComThread<S> {
    pub(super) fn start() -> Self {
        let (jobs, queue) = mpsc::channel::<Job<S>>();
        let serve = move || {
            let mut state = S::default();
            queue.into_iter().for_each(|job| job(&mut state));
        };
        // Without a thread the queue is closed, and every job fails.
        _ = std::thread::Builder::new()
            .name("desktop".into())
            .spawn(|| with_com(|| in_physical_pixels(serve)));
        Self(jobs)
    }

    /// Work whose caller has left is not begun, so that no action comes after its refusal.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        limit: Duration,
        work: impl FnOnce(&mut S) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        let job = move |state: &mut S| {
            if !reply.is_closed() {
                let outcome = catch_unwind(AssertUnwindSafe(|| work(state)));
                _ = reply.send(outcome.unwrap_or_else(|_| Err(internal_error())));
            }
        };
        self.0.send(Box::new(job)).map_err(|_| internal_error())?;
        let outcome = tokio::time::timeout(limit, replied).await.map_err(|_| hung())?;
        outcome.map_err(|_| internal_error())?
    }
}

/// Runs one call on a thread of its own.
pub(super) async fn once<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const LIMIT: Duration = Duration::from_secs(5);
    ComThread::start().run(LIMIT, |(): &mut ()| work()).await
}

/// `work` must keep no COM object beyond its end.
pub(super) fn with_com<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: it concerns this thread alone.
    let has_joined = unsafe { CoInitializeEx(None, COINIT_MULTITHREADED) }.is_ok();
    let outcome = work();
    if has_joined {
        // SAFETY: it undoes the call above.
        unsafe { CoUninitialize() };
    }
    outcome
}

#[cfg(test)]
mod tests {
    use aipm_client::ErrorKind;

    use super::*;

    #[tokio::test]
    async fn work_that_timed_out_in_the_queue_never_happens() {
        let (thread, (release, stuck)) = (ComThread::<u32>::start(), mpsc::channel::<()>());
        let (long, short) = (Duration::from_secs(60), Duration::from_millis(10));
        let late = async {
            let add = |count: &mut u32| Ok(std::mem::replace(count, 1));
            assert_eq!(thread.run(short, add).await.unwrap_err().kind(), ErrorKind::AppTimeout);
            drop(release);
        };
        tokio::join!(biased; thread.run(long, move |_| Ok(stuck.recv().is_ok())), late).0.unwrap();
        assert_eq!(thread.run(long, |count| Ok(*count)).await.unwrap(), 0);
    }
}
