//! Reading processes off the engine's thread, with their share of a core.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use aipm_client::{Pid, Result};

use super::cpu::{CpuMeter, MIN_SPAN};
use crate::platform::{Processes, Usage};
use crate::util::lock;
use crate::util::worker::Worker;

#[derive(Debug)]
pub(crate) struct ProcessReader {
    processes: Arc<dyn Processes>,
    worker: Worker,
    cpu: Arc<Mutex<CpuMeter>>,
}

impl ProcessReader {
    pub(crate) fn new(processes: Arc<dyn Processes>) -> Self {
        Self { processes, worker: Worker::start("aipm-processes"), cpu: Arc::default() }
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&dyn Processes) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let processes = self.processes.clone();
        self.worker.run(move || read(&*processes)).await
    }

    /// Each process's usage and share of a core, after a second reading where no recent one serves.
    pub(crate) async fn usage(&self, pids: &[Pid]) -> Result<HashMap<Pid, (Usage, Option<f64>)>> {
        let read = || {
            let (pids, cpu) = (pids.to_vec(), self.cpu.clone());
            self.read(move |processes| {
                let (at, usage) = (Instant::now(), processes.usage(&pids)?);
                let mut meter = lock(&cpu);
                meter.forget_old();
                let metered = usage.into_iter().map(|(pid, usage)| {
                    let percent = meter.percent(pid, usage.cpu_time, at);
                    // What has never used a tick is not using one now.
                    let percent = percent.or(usage.cpu_time.is_zero().then_some(0.0));
                    (pid, (usage, percent))
                });
                Ok(metered.collect::<HashMap<_, _>>())
            })
        };
        let first = read().await?;
        if first.values().all(|(_, percent)| percent.is_some()) {
            return Ok(first);
        }
        tokio::time::sleep(MIN_SPAN).await;
        read().await
    }

    /// Waits for the read in hand.
    pub(crate) async fn close(&self) {
        self.worker.close().await;
    }
}
