use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{sync::SetOnce, time::Instant};

use crate::{
    Error, ErrorKind, Rect, Region, RegionInfo, Result,
    detect::{Blinks, StillPeriod},
    lock,
    measure::Grid,
    region::Target,
};

/// How long a window that was moved or uncovered gets to appear where it is said to be. Sway reports
/// a new layout up to 200 ms before it shows it.
const REDRAW_DELAY: Duration = Duration::from_millis(250);

/// One definition of a region. Defining its name again makes a new one, so grids that were taken
/// under different masks are never compared.
pub(super) struct RegionState {
    pub(super) name: String,
    pub(super) region: Region,
    pub(super) defined_at: Instant,
    history: Mutex<History>,
    /// Set when the region is removed or defined again, to the words that say which.
    invalidated: SetOnce<&'static str>,
}

/// All that is kept of a region between calls.
#[derive(Default)]
pub(super) struct History {
    pub(super) latest: Option<(Arc<Grid>, Instant)>,
    /// The picture that the caller last learned of: the baseline of [`Since::Last`](crate::Since).
    pub(super) reported: Option<Arc<Grid>>,
    /// The current still period, and when it was last confirmed.
    pub(super) still: Option<(StillPeriod, Instant)>,
    /// The areas that waits with [`Metric::Auto`](crate::Metric) have seen blink.
    pub(super) blinks: Blinks,
    position: Option<Position>,
}

/// Where a window region last was, and whether it was covered.
struct Position {
    area: Rect,
    blocked: bool,
    redrawn_at: Instant,
}

impl History {
    /// Records where the window is, and returns the time by which the screen will show it there.
    pub(super) fn record_position(&mut self, area: Rect, blocked: bool) -> Instant {
        let redrawn_at = match &self.position {
            Some(position) if (position.area, position.blocked) == (area, blocked) => {
                position.redrawn_at
            }
            Some(_) => Instant::now() + REDRAW_DELAY,
            None => Instant::now(),
        };
        self.position = Some(Position { area, blocked, redrawn_at });
        redrawn_at
    }

    pub(super) fn record(&mut self, grid: &Arc<Grid>, at: Instant) {
        self.still.take_if(|(period, _)| period.is_broken_by(grid));
        self.latest = Some((grid.clone(), at));
    }
}

impl RegionState {
    pub(super) fn new(name: String, region: Region) -> Result<Arc<Self>> {
        crate::region::check_name(&name)?;
        region.check()?;
        Ok(Arc::new(Self {
            name,
            region,
            defined_at: Instant::now(),
            history: Mutex::default(),
            invalidated: SetOnce::new(),
        }))
    }

    pub(super) fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.history)
    }

    pub(super) fn info(&self) -> RegionInfo {
        let (area, window) = match &self.region.target {
            Target::Screen(rect) => (Some(*rect), None),
            Target::Window(id) => {
                (self.history().position.as_ref().map(|position| position.area), Some(id.clone()))
            }
        };
        let Region { masks, anchor, .. } = self.region.clone();
        RegionInfo { name: self.name.clone(), area, masks, window, anchor }
    }

    pub(super) fn invalidate(&self, how: &'static str) {
        let _ = self.invalidated.set(how);
    }

    /// Runs `work`, unless the region is replaced or removed first.
    pub(super) async fn while_defined<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            how = self.invalidated.wait() => {
                let message = format!("the region {:?} was {how} during the call", self.name);
                Err(Error::new(ErrorKind::RegionReplaced, message))
            }
            result = work => result,
        }
    }
}
