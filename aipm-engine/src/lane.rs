//! One thread for blocking work that allocates much.
//!
//! Tokio's pool takes its threads in turn, and glibc keeps each thread's highest mark of memory.
//! Work that stays on one thread pays that mark once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use aipm_client::Result;
use tokio::sync::{Semaphore, oneshot};

use crate::sync::{blocking, bug};

type Job = Box<dyn FnOnce() + Send>;

/// The thread ends when this is dropped.
#[derive(Debug)]
pub(crate) struct Lane {
    jobs: mpsc::Sender<Job>,
    /// One permit, or none if the system had no thread to spare.
    vacancy: Arc<Semaphore>,
}

impl Lane {
    pub(crate) fn start(name: &str) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let serve = move || queue.into_iter().for_each(|job| job());
        let thread = thread::Builder::new().name(name.into()).spawn(serve);
        Self { jobs, vacancy: Arc::new(Semaphore::new(thread.is_ok().into())) }
    }

    /// Uses the pool while the lane is taken, so that stuck work holds up no other.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Ok(taken) = self.vacancy.clone().try_acquire_owned() else {
            return blocking(work).await;
        };
        let (reply, replied) = oneshot::channel();
        let job = move || {
            let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(bug()));
            // Before the reply, or the caller's next job would find the lane taken.
            drop(taken);
            let _ = reply.send(outcome);
        };
        self.jobs.send(Box::new(job)).map_err(|_| bug())?;
        replied.await.map_err(|_| bug())?
    }

    /// Waits for the job in hand. Later ones go to the pool, which a runtime waits for itself.
    pub(crate) async fn close(&self) {
        let _last = self.vacancy.acquire().await;
        self.vacancy.close();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    async fn is_used(lane: &Lane) -> bool {
        lane.run(|| Ok(thread::current().name() == Some("lane"))).await.unwrap()
    }

    #[tokio::test]
    async fn jobs_in_a_row_share_the_thread_even_after_a_panic() {
        let lane = Lane::start("lane");
        assert!(is_used(&lane).await);
        let failed = lane.run::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failed.message(), bug().message());
        for _ in 0..100 {
            assert!(is_used(&lane).await);
        }
    }

    #[tokio::test]
    async fn a_stuck_job_holds_up_no_other_even_if_its_caller_left() {
        let (lane, (_release, stuck)) = (Lane::start("lane"), mpsc::channel::<()>());
        assert!(lane.run(move || Ok(stuck.recv())).now_or_never().is_none());
        assert!(!is_used(&lane).await);
    }

    #[tokio::test]
    async fn closing_waits_until_the_job_has_let_go_of_what_it_holds() {
        let (lane, (release, stuck)) = (Lane::start("lane"), mpsc::channel::<()>());
        let state = Arc::new(());
        let held = state.clone();
        let job = move || {
            let _held = held;
            Ok(stuck.recv())
        };
        assert!(lane.run(job).now_or_never().is_none());
        assert!(lane.close().now_or_never().is_none());
        drop(release);
        lane.close().await;
        assert_eq!(Arc::strong_count(&state), 1);
        assert!(!is_used(&lane).await);
    }
}
