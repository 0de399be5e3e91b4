//! One thread for blocking work that allocates much.
//!
//! Tokio's pool takes its threads in turn, and glibc keeps each thread's peak memory.
//! Work that stays on one thread pays for that peak once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use aipm_client::Result;
use tokio::sync::{Semaphore, oneshot};

use crate::util::sync::{blocking, internal_error};

type Job = Box<dyn FnOnce() + Send>;

/// The thread ends when this is dropped.
#[derive(Debug)]
pub(crate) struct Worker {
    jobs: mpsc::Sender<Job>,
    /// One permit, or none if the system had no thread to spare.
    idle: Arc<Semaphore>,
}

impl Worker {
    pub(crate) fn start(name: &str) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let serve = move || queue.into_iter().for_each(|job| job());
        let thread = thread::Builder::new().name(name.into()).spawn(serve);
        Self { jobs, idle: Arc::new(Semaphore::new(thread.is_ok().into())) }
    }

    /// Uses the pool while the worker is busy, so that stuck work holds up no other.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Ok(taken) = self.idle.clone().try_acquire_owned() else {
            return blocking(work).await;
        };
        let (reply, replied) = oneshot::channel();
        let job = move || {
            let outcome =
                catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(internal_error()));
            // Before the reply, or the caller's next job would find the worker busy.
            drop(taken);
            let _ = reply.send(outcome);
        };
        self.jobs.send(Box::new(job)).map_err(|_| internal_error())?;
        replied.await.map_err(|_| internal_error())?
    }

    /// Waits for the job in hand. Later ones go to the pool, which a runtime waits for itself.
    pub(crate) async fn close(&self) {
        let _last = self.idle.acquire().await;
        self.idle.close();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    async fn is_used(worker: &Worker) -> bool {
        worker.run(|| Ok(thread::current().name() == Some("worker"))).await.unwrap()
    }

    #[tokio::test]
    async fn jobs_in_a_row_share_the_thread_even_after_a_panic() {
        let worker = Worker::start("worker");
        assert!(is_used(&worker).await);
        let failed = worker.run::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failed.message(), internal_error().message());
        for _ in 0..100 {
            assert!(is_used(&worker).await);
        }
    }

    #[tokio::test]
    async fn a_stuck_job_holds_up_no_other_even_if_its_caller_left() {
        let (worker, (_release, stuck)) = (Worker::start("worker"), mpsc::channel::<()>());
        assert!(worker.run(move || Ok(stuck.recv())).now_or_never().is_none());
        assert!(!is_used(&worker).await);
    }

    #[tokio::test]
    async fn closing_waits_until_the_job_has_let_go_of_what_it_holds() {
        let (worker, (release, stuck)) = (Worker::start("worker"), mpsc::channel::<()>());
        let state = Arc::new(());
        let held = state.clone();
        let job = move || {
            let _held = held;
            Ok(stuck.recv())
        };
        assert!(worker.run(job).now_or_never().is_none());
        assert!(worker.close().now_or_never().is_none());
        drop(release);
        worker.close().await;
        assert_eq!(Arc::strong_count(&state), 1);
        assert!(!is_used(&worker).await);
    }
}
