use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{sync::SetOnce, time::Instant};

use crate::{
    Error, ErrorKind, Rect, Region, RegionInfo, Result, judge::StillRun, lock, measure::Grid,
    region::Target,
};

/// How long a window that was moved or uncovered gets to appear where it is said to be. Sway reports
/// a new layout up to 200 ms before it shows it.
const REDRAW: Duration = Duration::from_millis(250);

/// One definition of a region. Defining its name again makes a new slot, so a grid can never meet
/// a grid that was taken under other masks.
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) region: Region,
    memory: Mutex<Memory>,
    /// What became of the region, once it is gone.
    retired: SetOnce<&'static str>,
}

/// All that is kept of a region between calls.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) latest: Option<(Arc<Grid>, Instant)>,
    /// The picture that the caller last learned of: the baseline of [`Since::Last`](crate::Since).
    pub(super) reported: Option<Arc<Grid>>,
    /// With when it was last confirmed.
    pub(super) still: Option<(StillRun, Instant)>,
    pose: Option<Pose>,
}

/// How a window region was last found.
struct Pose {
    area: Rect,
    blocked: bool,
    redrawn_at: Instant,
}

impl Memory {
    /// Notes where the window is, and returns from when on the screen can be trusted to show that.
    pub(super) fn found(&mut self, area: Rect, blocked: bool) -> Instant {
        let redrawn_at = match &self.pose {
            Some(pose) if (pose.area, pose.blocked) == (area, blocked) => pose.redrawn_at,
            Some(_) => Instant::now() + REDRAW,
            None => Instant::now(),
        };
        self.pose = Some(Pose { area, blocked, redrawn_at });
        redrawn_at
    }

    pub(super) fn record(&mut self, grid: &Arc<Grid>, at: Instant) {
        self.still.take_if(|(run, _)| run.is_broken_by(grid));
        self.latest = Some((grid.clone(), at));
    }
}

impl Slot {
    pub(super) fn new(name: String, region: Region) -> Result<Arc<Self>> {
        crate::region::check_name(&name)?;
        region.check()?;
        Ok(Arc::new(Self { name, region, memory: Mutex::default(), retired: SetOnce::new() }))
    }

    pub(super) fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    pub(super) fn info(&self) -> RegionInfo {
        let (area, window) = match &self.region.target {
            Target::Screen(rect) => (Some(*rect), None),
            Target::Window(id) => {
                (self.memory().pose.as_ref().map(|pose| pose.area), Some(id.clone()))
            }
        };
        let Region { masks, anchor, .. } = self.region.clone();
        RegionInfo { name: self.name.clone(), area, masks, window, anchor }
    }

    pub(super) fn retire(&self, how: &'static str) {
        let _ = self.retired.set(how);
    }

    /// Runs `work`, unless the region is replaced or removed first.
    pub(super) async fn while_defined<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            how = self.retired.wait() => {
                let message = format!("the region {:?} was {how} during the call", self.name);
                Err(Error::new(ErrorKind::RegionReplaced, message))
            }
            result = work => result,
        }
    }
}
